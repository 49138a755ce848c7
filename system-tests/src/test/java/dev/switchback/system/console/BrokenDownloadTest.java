package dev.switchback.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Stack;
import dev.switchback.system.journal.PastPayments;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class BrokenDownloadTest {
  @Test
  void anExportThatFailsHalfWaySavesNothingAndCanBeTriedAgain() {
    try (Stack stack = Stack.create().startDaemon();
        Browser browser = new Browser()) {
      PastPayments past = new PastPayments(stack);
      past.add(
          IntStream.range(0, 1200)
              .mapToObj(n -> PastPayments.attempt("n" + n, Instant.EPOCH.plusSeconds(n))));
      past.write(sql -> sql.execute("UPDATE payments SET timeline = '{' WHERE attempt = 'n1100'"));
      browser.openSignedOut(stack.admin("/#/payments"));
      browser.signIn(stack.token());

      browser.click("#export");

      browser.awaitText(".saving", "Nothing was saved");
      past.write(sql -> sql.execute("DELETE FROM payments WHERE attempt = 'n1100'"));
      browser.click("#export");
      assertThat(browser.downloaded("payments.csv")).hasLineCount(1200);
    }
  }
}
