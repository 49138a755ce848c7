package dev.switchback.system.console;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.ReplicatedDatabase;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.journal.PastPayments;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ReplicaNotesTest {
  @Test
  void listsExportsAndReportsSayHowFarTheReplicaIsBehindInBothLanguages() {
    try (ReplicatedDatabase database = new ReplicatedDatabase();
        Stack stack = Stack.create(database.yaml()).startDaemon();
        Browser browser = new Browser()) {
      PastPayments past = new PastPayments(stack);
      past.add(Stream.of(PastPayments.attempt("old", Instant.now())));
      eventually(() -> assertThat(stack.metric("switchback_replica_up")).isOne());
      browser.openSignedOut(stack.admin("/#/payments"));
      browser.signIn(stack.token());
      browser.awaitText("#payments", "order-old");
      browser.awaitText("#replica", "which is current");

      database.pauseReplay();
      past.add(Stream.of(PastPayments.attempt("new", Instant.now(), "state", "UNKNOWN")));
      browser.reload();

      browser.awaitText("#replica", "has paused its replay, and it is about");
      browser.awaitText("#unknown", "order-new");
      assertThat(browser.find("#payments").getText()).doesNotContain("order-new");
      browser.click("#export");
      browser.awaitText(".saving", "has paused its replay", "Save the file again later");
      browser.screenshot("replica-paused");
      browser.open(stack.admin("/#/order?order=order-new"));
      browser.awaitText("#advice", "do not pay again");

      browser.useLanguage("zh-CN");
      browser.usePhone();
      browser.open(stack.admin("/#/report"));
      browser.reload();
      browser.awaitText("#replica", "只读副本已暂停回放，延迟约");
      browser.assertFitsTheScreen();
    }
  }
}
