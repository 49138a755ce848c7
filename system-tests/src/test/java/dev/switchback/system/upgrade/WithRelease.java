package dev.switchback.system.upgrade;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;

/** For tests that run the {@link Release}. */
abstract class WithRelease {
  @BeforeAll
  @Timeout(value = Release.BUILD_MINUTES, unit = MINUTES)
  static void buildTheRelease() throws IOException {
    Release.build();
  }
}
