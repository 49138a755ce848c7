package dev.switchback.system.cli;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Launcher;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The zone in which the packages' command shows times, on a machine that is set to Kathmandu. */
@Tag("slow")
class LocalTimeTest {
  private static final String SETTINGS =
      """
      ledger: {enabled: true}
      outbox: {retry_after: [1h], webhooks: {books: {url: "$BACKEND", secret: whsec_%s}}}
      """
          .formatted("A".repeat(32));

  /** A test cannot change the machine's own link. */
  private static final String READLINK =
      """
      #!/bin/sh
      [ "$1" = /etc/localtime ] || PATH=${PATH#*:} exec readlink "$@"
      echo ../usr/share/zoneinfo/Asia/Kathmandu
      """;

  @AutoClose private static final Stack STACK = Stack.create(SETTINGS);
  private static Launcher launcher;
  private static Instant transferred;

  @BeforeAll
  static void transferAndInstall() throws IOException {
    STACK.backend().answer(event -> Reply.status(500));
    STACK.startDaemon();
    for (String id : List.of("pool", "user")) {
      String account = "{\"id\":\"%s\",\"currency\":\"CNY\",\"allow_negative\":true}";
      STACK.api("POST", "/v1/accounts", account.formatted(id));
    }
    String transfer = "{\"from\":\"pool\",\"to\":\"user\",\"amount\":12500}";
    STACK.api("POST", "/v1/transfers", transfer, "Idempotency-Key", "grant");
    eventually(() -> assertThat(STACK.cli("outbox", "list").out()).contains("answered 500"));
    transferred =
        Instant.parse(
            STACK.cli("ledger", "entries", "user", "--json").json().at("/entries/0/at").asText());

    launcher = Launcher.install(STACK.dir().resolve("prefix"));
    Path readlink = Files.writeString(launcher.prefix().resolve("bin/readlink"), READLINK);
    Files.setPosixFilePermissions(readlink, PosixFilePermissions.fromString("rwx------"));
  }

  private static String run(String zone, String command, String... arguments) {
    Map<String, String> environment = new HashMap<>(launcher.environment());
    environment.put("TZ", zone);
    environment.put("PATH", launcher.prefix().resolve("bin") + ":" + System.getenv("PATH"));
    List<String> line =
        Stream.concat(launcher.command(command).stream(), Stream.of(arguments)).toList();
    Program.Result result = Program.run(STACK.dir(), environment, line);
    assertThat(result.exit()).as(result.err()).isZero();
    return result.out();
  }

  private static String transferredAt(String offset) {
    return "%1$tF %1$tT %2$s".formatted(transferred.atOffset(ZoneOffset.of(offset)), offset);
  }

  @Test
  void timesAreInTheZoneThatEtcLocaltimeNames() {
    assertThat(run("", "ledger", "entries", "user"))
        .contains(transferredAt("+05:45"), "125.00 CNY");
  }

  @Test
  void tzOverridesTheMachinesZone() {
    assertThat(run("Asia/Shanghai", "ledger", "entries", "user")).contains(transferredAt("+08:00"));
    assertThat(run("Asia/Shanghai", "outbox", "list").lines().filter(row -> row.contains("books")))
        .hasSize(2)
        .allMatch(row -> row.contains(" +08:00"));
  }

  @Test
  void jsonStaysInUtcAndMinorUnits() {
    assertThat(run("Asia/Shanghai", "ledger", "entries", "user", "--json"))
        .containsPattern("\"at\" ?: \"[^\"]+Z\"")
        .containsPattern("\"amount\" ?: 12500,");
  }
}
