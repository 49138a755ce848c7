package dev.switchback.provider.alipay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.daemon.Config;
import dev.switchback.statement.Oddity;
import dev.switchback.statement.StatementReader;
import dev.switchback.statement.Totals;
import dev.switchback.statement.file.StatementFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlipayLayoutTest {
  private static final String HEADER = "支付宝交易号,商户订单号,业务类型,完成时间,订单金额（元）,商家实收（元）,服务费（元）";
  private static final String BILL =
      """
      %s
      1,A1,交易,2026-12-25 09:30:00,100.00,100.00,-0.60
      %s
      1,A1,退款,2026-12-25 10:00:00,-50.00,-50.00,0.30
      #交易合计：%d笔，商家实收共%s元
      #退款合计：%d笔，商家实收退款共%s元
      """;

  private final List<Oddity> oddities = new ArrayList<>();
  @TempDir Path folder;

  @Test
  void theLastRowsRemarkMayOpenAQuote() throws IOException {
    String bill = bill("", 1, "100.00", 1, "-50.00").replace(HEADER, HEADER + ",备注");

    assertThat(read(bill.replace("0.30", "0.30,\"sorry")).totals().refunds()).isEqualTo(1);
    assertThat(oddities).isEmpty();
  }

  @Test
  void feesAreWhatWasChargedLessWhatRefundsGaveBack() throws IOException {
    String bill = bill("2,A2,交易,2026-12-25 09:40:00,5.00,5.00,-0.03", 2, "105.00", 1, "-50.00");

    assertThat(read(bill).fees()).isEqualTo(Map.of("", 33L));
    assertThat(read(bill.replace("服务费", "分润")).fees()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "A2, 分账, 5.00,  1, 100.00, 1, -50.00, 500,  分账",
    "A2, 分账, 5.00,  2, 105.00, 1, -50.00, 500,  分账",
    "A2, 撤销, -5.00, 1, 100.00, 2, -55.00, -500, 撤销",
    "'', 交易, 5.00,  2, 105.00, 1, -50.00, 500,  商户订单号 is empty",
    "A2, 交易, -5.00, 2, 95.00,  1, -50.00, -500, negative",
    "A2, 交易, five,  2, 105.00, 1, -50.00,     , five"
  })
  void anOddRowIsReportedWhereverTheSummaryCountsIt(
      String order,
      String type,
      String yuan,
      int payments,
      String paid,
      int refunds,
      String refunded,
      Long amount,
      String cause)
      throws IOException {
    String row = "2,%s,%s,2026-12-25 09:40:00,%s,%s,-0.03".formatted(order, type, yuan, yuan);

    StatementReader.Summary summary = read(bill(row, payments, paid, refunds, refunded));

    assertThat(summary.totals()).isEqualTo(new Totals(1, 1, 10_000, 5_000));
    assertThat(summary.fees()).isEqualTo(Map.of("", 30L));
    assertThat(oddities).hasSize(1);
    assertThat(oddities.get(0))
        .extracting("line", "order", "amount")
        .containsExactly(3L, order, amount);
    assertThat(oddities.get(0).cause()).contains(cause);
  }

  @ParameterizedTest
  @CsvSource({
    "A2, 分账, 3, 105.00, 1, 3 rows",
    "A2, 分账, 2, 105.00, 2, 2 rows",
    "A2, 分账, 1, 105.00, 1, 105.00",
    "'', 交易, 2, 105.01, 1, 105.01",
    "商户订单号, 业务类型, 2, 100.00, 1, 2 rows"
  })
  void anOddRowExcusesNoMoreThanItself(
      String order, String type, int payments, String paid, int refunds, String stated) {
    String row = "2,%s,%s,2026-12-25 09:40:00,5.00,5.00,-0.03".formatted(order, type);

    assertThatThrownBy(() -> read(bill(row, payments, paid, refunds, "-50.00")))
        .hasMessageContaining("as " + stated + ", but the rows add up to");
  }

  private static String bill(String row, int payments, String paid, int refunds, String refunded) {
    return BILL.formatted(HEADER, row, payments, paid, refunds, refunded);
  }

  private StatementReader.Summary read(String bill) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("switchback.yml"),
            """
            gateway: {backend: 'http://127.0.0.1:9000'}
            channels: {one: {statement: {format: alipay, charset: UTF-8}}}
            """);
    return StatementFile.read(
        Files.writeString(folder.resolve("bill"), bill),
        "bill",
        Config.load(config).statements().get("one"),
        row -> {},
        oddities::add,
        share -> {});
  }
}
