package dev.switchback.system.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Files that must not pass for a day's statement. No Redis has ever run here. */
class StatementOfTheDayTest {
  private static final String HEADER = "交易时间,商户订单号,交易状态,订单金额,退款金额";

  @AutoClose
  private final Stack stack =
      Stack.create("redis: ~\nchannels: {wechat: {statement: {format: wechat}}}");

  private Program.Result reconcile(String header, String... rows) throws IOException {
    String bill = header + "\n" + String.join("\n", rows) + "\n总交易单数\n" + rows.length + "\n";
    Path file = Files.writeString(stack.dir().resolve("bill.csv"), bill);
    return stack.cli(
        "reconcile", "--channel", "wechat", "--date", "2026-01-10", "--file", file.toString());
  }

  @Test
  void aBillOfRefundsLeavesTheDaysFullRun() throws IOException {
    reconcile(HEADER, "2026-01-10 12:00:00,paid,SUCCESS,1.00,0.00");

    Program.Result refunds =
        reconcile(
            HEADER + ",退款申请时间",
            "2026-01-10 12:00:00,returned,REFUND,0.00,1.00,2026-01-10 12:00:00");

    assertThat(refunds.out()).contains("only refunds", "REFUND_WITHOUT_PAYMENT");
    assertThat(
            stack.cli("reconcile", "--channel", "wechat", "--date", "2026-01-10", "--stored").out())
        .contains("MISSING_IN_JOURNAL");
  }

  @Test
  void theDayBeforesBillIsRefusedThoughItReachesMidnightAndHasARefund() throws IOException {
    Program.Result result =
        reconcile(
            HEADER,
            "2026-01-09 09:00:00,a,SUCCESS,1.00,0.00",
            "2026-01-09 12:00:00,b,SUCCESS,1.00,0.00",
            "2026-01-09 13:00:00,b,REFUND,0.00,1.00",
            "2026-01-09 23:59:00,c,SUCCESS,1.00,0.00");

    assertThat(result.exit()).isOne();
    assertThat(result.err()).contains("not dated 2026-01-10");
  }
}
