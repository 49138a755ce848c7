package dev.switchback.payment;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a stopped clock, a new Redis that awaits its check, and an empty journal. */
public abstract class WithStores {
  protected static ScratchJournal journal;

  protected final ManualClock clock = new ManualClock();
  protected final FakeRedis redis = new FakeRedis(clock);

  @BeforeAll
  static void openJournal(@TempDir Path folder) {
    journal = ScratchJournal.in(folder);
  }

  @BeforeEach
  void emptyJournal() {
    journal.empty();
  }

  @AfterAll
  static void closeJournal() {
    journal.close();
  }
}
