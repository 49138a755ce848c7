package dev.switchback.provider.wechat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.daemon.Config;
import dev.switchback.statement.Oddity;
import dev.switchback.statement.Row;
import dev.switchback.statement.StatementConfig;
import dev.switchback.statement.StatementReader;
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

class WechatLayoutTest {
  private static final String HEADER = "交易时间,特约商户号,商户订单号,交易状态,货币种类,应结订单金额,退款金额,手续费,订单金额\n";
  private static final String SECOND =
      "`2026-12-25 09:40:00,`110,`B,`SUCCESS,`CNY,`50.00,`0.00,`0.30400,`50.00\n";
  private static final String BILL =
      HEADER
          + "`2026-12-25 09:30:00,`109,`A,`SUCCESS,`CNY,`100.00,`0.00,`0.60400,`100.00\n"
          + SECOND
          + """
          `2026-12-25 10:00:00,`109,`A,`REFUND,`CNY,`0.00,`25.00,`-0.15000,`0.00
          总交易单数,应结订单总金额,退款总金额,订单总金额
          `3,`150.00,`25.00,`150.00
          """;
  private static final String PARTNER =
      "provider: {type: wechat-v3, mch_id: '1', sub_mch_id: '109', private_key_file: key,"
          + " serial_no: A1, api_v3_key: "
          + "k".repeat(32)
          + "},";

  @TempDir Path folder;
  private final List<Row> rows = new ArrayList<>();
  private final List<Oddity> oddities = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"0.60400,0.60400", "0.60400,0.604", "-0.15000,-0.15", "-0.15000,0.15000"})
  void feesAreAddedLessThoseGivenBackAndOnlyTheTotalIsRounded(String usual, String saved)
      throws IOException {
    assertThat(read(BILL.replace(usual, saved), "").fees()).isEqualTo(Map.of("", 76L));
  }

  @Test
  void aRowThatALineBreakSplitsIsOneOddRow() throws IOException {
    read(BILL.replace(SECOND, SECOND.replace("`CNY,", "`CNY\nred,")), "");

    assertThat(rows).hasSize(2);
    assertThat(oddities).extracting(Oddity::order).containsExactly("B");
  }

  @Test
  void aBillWithoutTheColumnShowsNoFees() throws IOException {
    assertThat(read(BILL.replace("手续费", "其他"), "").fees()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "`SUCCESS, `NOTPAY, B, 5000,    , 交易状态",
    "`CNY,     `USD,    B, 5000, USD, USD",
    "`B,       `,      '', 5000,    , 商户订单号",
    "09:40:00, noon,    B, 5000,    , 交易时间",
    "`50.00,   `fifty,  B,     ,    , 订单金额",
    "`0.30400, `some,   B, 5000,    , 手续费"
  })
  void aRowsOwnFaultMakesItOddAndLeavesTheRestOfTheBill(
      String sound, String faulty, String order, Long amount, String currency, String cause)
      throws IOException {
    var summary = read(BILL.replace(SECOND, SECOND.replace(sound, faulty)), "");

    assertThat(rows).extracting(Row::order).containsExactly("A", "A");
    assertThat(summary.fees()).isEqualTo(Map.of("", 45L));
    assertThat(oddities).hasSize(1);
    assertThat(oddities.get(0))
        .returns(3L, Oddity::line)
        .returns(order, Oddity::order)
        .returns(amount, Oddity::amount)
        .returns(currency, Oddity::currency);
    assertThat(oddities.get(0).cause()).contains(cause);
  }

  @Test
  void aBillWithAnOddRowIsStillHeldToItsSummary() {
    String odd = BILL.replace("`B,", "`,");

    assertThatThrownBy(() -> read(odd.replace("`100.00\n", "`100.01\n"), ""))
        .hasMessageContaining("订单总金额");
    assertThatThrownBy(() -> read(odd.replace("`3,", "`4,"), "")).hasMessageContaining("总交易单数");
  }

  @Test
  void aNoteOrARepeatedHeaderIsNoRow() throws IOException {
    read(BILL.replace(SECOND, "第二页\n" + HEADER + SECOND) + "已核对\n", "");

    assertThat(rows).hasSize(3);
    assertThat(oddities).isEmpty();
  }

  @Test
  void aSecondBillInTheFileIsRefused() {
    assertThatThrownBy(() -> read(BILL + BILL, "")).hasMessageContaining("one statement");
  }

  @ParameterizedTest
  @CsvSource({"`B,`B", "`B,`", "特约商户号,子商户号"})
  void anotherSubMerchantsRowIsNeitherARowNorOddNorAFee(String usual, String other)
      throws IOException {
    var summary = read(BILL.replace(usual, other), PARTNER);

    assertThat(rows).extracting(Row::order).containsExactly("A", "A");
    assertThat(oddities).isEmpty();
    assertThat(summary.fees()).isEqualTo(Map.of("", 45L));
  }

  @Test
  void aPartnersBillThatLostAnotherSubMerchantsRowIsRefused() {
    assertThatThrownBy(() -> read(BILL.replace(SECOND, ""), PARTNER)).hasMessageContaining("总交易单数");
  }

  @Test
  void aSubMerchantsNumberThatASpreadsheetDamagedIsNotTakenForAnothers() throws IOException {
    read(BILL.replace("`110", "`1.1E+02"), PARTNER);

    assertThat(oddities).extracting(Oddity::order).containsExactly("B");
  }

  private StatementReader.Summary read(String bill, String provider) throws IOException {
    String yaml =
        """
        gateway: {backend: 'http://127.0.0.1:9000'}
        payments: {order_field: out_trade_no}
        channels: {one: {%s statement: {format: wechat}}}
        """
            .formatted(provider);
    Path settings = Files.writeString(folder.resolve("switchback.yml"), yaml);
    StatementConfig config = Config.load(settings).statements().get("one");
    Path file = Files.writeString(folder.resolve("bill"), bill);
    return StatementFile.read(file, "bill", config, rows::add, oddities::add, share -> {});
  }
}
