package dev.switchback.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How the product's jar finds the drill's. */
class DrillJarTest {
  @TempDir private Path dir;

  @Test
  void inACheckoutTheDrillIsFoundWhereMavenBuiltIt() {
    assertPrintsASchedule(Program.run(dir, Checkout.switchback("drill", "--schedule")));
  }

  @Test
  void aCopiedJarNamesTheMissingOneAndFindsItBesideItself() throws IOException {
    Path jar = copy("control-plane/target/switchback.jar");
    List<String> drill = Checkout.java(jar, "drill", "--schedule");

    Program.Result alone = Program.run(dir, drill);
    assertThat(alone.exit()).isEqualTo(1);
    assertThat(alone.err()).hasLineCount(1).contains(dir + "/switchback-drill.jar");

    copy("drill/target/switchback-drill.jar");
    assertPrintsASchedule(Program.run(dir, drill));
  }

  private Path copy(String built) throws IOException {
    Path jar = Checkout.root().resolve(built);
    return Files.copy(jar, dir.resolve(jar.getFileName()));
  }

  private static void assertPrintsASchedule(Program.Result result) {
    assertThat(result.exit()).as(result.err()).isZero();
    assertThat(result.out()).startsWith("AT").contains(" ms");
  }
}
