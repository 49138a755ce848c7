package dev.switchback.statement;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.switchback.Refusal;
import dev.switchback.daemon.Config;
import dev.switchback.statement.Row.Standing;
import dev.switchback.statement.file.StatementFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class StatementReaderTest {
  private static final Charset GBK = Charset.forName("GBK");
  private static final String WECHAT =
      """
      交易时间,微信订单号,商户订单号,交易状态,货币种类,应结订单金额,退款金额,商品名称,订单金额,申请退款金额,商户退款单号,退款状态
      `2026-12-25 09:30:00,`4200001,`20261225000000000001,`SUCCESS,`CNY,`1230.50,`0.00,`茶,`1234.50,`0.00,`0,`
      `2026-12-25 10:00:00,`4200001,`20261225000000000001,`REFUND,`CNY,`0.00,`0.07,`茶,`0.00,`0.07,`R7,`SUCCESS
      总交易单数,应结订单总金额,退款总金额,订单总金额,申请退款总金额
      `2,`1230.50,`0.07,`1234.50,`0.07
      """;
  private static final String ALIPAY =
      """
      #支付宝业务明细查询
      支付宝交易号,商户订单号,业务类型,商品名称,完成时间,订单金额（元）,退款批次号/请求号,商家实收（元）
      4200001\t,20261225000000000001\t,交易\t,茶,2026-12-25 09:30:00,1234.50,\t,1234.50
      4200001\t,20261225000000000001\t,退款\t,茶,2026-12-25 10:00:00,-0.07,R7\t,-0.07
      #交易合计：1笔，商家实收共1234.50元，商家优惠共0.00元
      #退款合计：1笔，商家实收退款共-0.07元，商家优惠退款共0.00元
      """;
  private static final String BANK =
      """
      Order,Amount,Time,Ref,Refund
      20261225000000000001,1234.50,2026-12-25 09:30:00,4200001,
      20261225000000000001,-0.07,2026-12-25 10:00:00,4200001,R7
      """;
  private static final String BANK_SETTINGS =
      "format: csv, columns: {time: time, reference: ref, refund: refund}";
  private static final List<Row> ROWS =
      List.of(
          new Row(
              false,
              "20261225000000000001",
              123_450,
              Instant.parse("2026-12-25T01:30:00Z"),
              "4200001"),
          new Row(
              true,
              "20261225000000000001",
              7,
              Instant.parse("2026-12-25T02:00:00Z"),
              "4200001",
              "R7",
              Standing.MOVED));

  @TempDir Path folder;

  static Stream<String> wechatBills() {
    return Stream.of(
        WECHAT,
        "\uFEFF" + WECHAT.replace("\n", "\r\n"),
        "微信支付账单\n\n" + WECHAT.replace("\n", "\n\n"),
        WECHAT.replace("`", ""),
        WECHAT.replace("\n", ",\n"),
        WECHAT.replace("`茶", "`茶,两盒"),
        WECHAT.replace("2026-12-25", "2026/12/25"),
        WECHAT.replace("`1234.50", "\"1,234.50\""),
        WECHAT.replace(',', '\t'));
  }

  @ParameterizedTest
  @MethodSource("wechatBills")
  void aWechatBillReadsAlikeHoweverItWasSaved(String text) throws IOException {
    assertThat(read("format: wechat", text.getBytes(UTF_8))).isEqualTo(ROWS);
    assertThat(read("format: wechat", gzip(text))).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @CsvSource({
    "REFUND,PROCESSING,UNDER_WAY",
    "REFUND,CHANGE,UNDER_WAY",
    "REFUND,'',UNDER_WAY",
    "REFUND,FAIL,VOID",
    "REVOKED,SUCCESS,VOID"
  })
  void aWechatRefundIsMadeOnlyIfItsOwnStatusSaysSo(String trade, String status, Standing standing)
      throws IOException {
    String text = WECHAT.replace("`REFUND", "`" + trade).replace("R7,`SUCCESS", "R7,`" + status);

    assertThat(read("format: wechat", text.getBytes(UTF_8)))
        .extracting(Row::standing)
        .containsExactly(Standing.MOVED, standing);
  }

  @Test
  void aWechatRefundsAmountIsTheOneBeforeCoupons() throws IOException {
    String text =
        WECHAT.replace("`0.07,`茶", "`0.05,`茶").replace("`1230.50,`0.07", "`1230.50,`0.05");

    assertThat(read("format: wechat", text.getBytes(UTF_8))).isEqualTo(ROWS);
  }

  @Test
  void anAlipayBillIsFoundInItsArchiveBesideTheSummary() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes, GBK)) {
      zip.putNextEntry(new ZipEntry("2088_20261225_业务明细(汇总).csv"));
      zip.putNextEntry(new ZipEntry("2088_20261225_业务明细.csv"));
      zip.write(ALIPAY.replace("茶", "茶,两盒").getBytes(GBK));
    }

    assertThat(read("format: alipay", bytes.toByteArray())).isEqualTo(ROWS);
    assertThat(read("format: alipay", ("\uFEFF" + ALIPAY).getBytes(UTF_8))).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"\"茶|茶", "\"茶|\"茶", "\"茶|茶\"", "茶|\"茶"})
  void aQuoteInAProductsNameIsTextWhereTheProviderDoesNotQuote(String first, String second)
      throws IOException {
    String text = ALIPAY.replace("交易\t,茶", "交易\t," + first).replace("退款\t,茶", "退款\t," + second);

    assertThat(read("format: alipay", text.getBytes(GBK))).isEqualTo(ROWS);
  }

  static Stream<String> bankFiles() {
    return Stream.of(
        BANK,
        BANK.toUpperCase(Locale.ROOT),
        BANK.replace(",\n", ",-\n"),
        BANK.replaceAll("(?m)^([^,]*),(.*)$", "$2,$1"),
        BANK.replace(',', ';').replace('.', ',').replace("1234,", "1.234,"),
        BANK.replace("2026-12-25", "25.12.2026"),
        BANK.replace("2026-12-25", "12/25/2026"),
        "Account statement,,,\n,,,\n" + BANK + "Total,1234.43,,,\n");
  }

  @ParameterizedTest
  @MethodSource("bankFiles")
  void aBanksFileReadsAlikeHoweverItWasSaved(String text) throws IOException {
    assertThat(read(BANK_SETTINGS, text.getBytes(UTF_8))).isEqualTo(ROWS);
  }

  static Stream<Arguments> damaged() {
    return Stream.of(
        Arguments.of(
            "format: wechat", WECHAT.substring(0, WECHAT.indexOf("总交易")), "line 3: .*cut off"),
        Arguments.of(
            "format: wechat", WECHAT.replaceFirst("(?m)^.*REFUND.*\n", ""), "line 4: .*总交易单数"),
        Arguments.of(
            "format: wechat", WECHAT.replaceFirst("1234.50", "1234.51"), "line 5: .*订单总金额"),
        Arguments.of(
            "format: wechat",
            WECHAT.replace("`20261225000000000001", "2.02612E+19"),
            "line 2: .*2.02612E\\+19"),
        Arguments.of("format: wechat, max_size: 100", WECHAT, "over the limit of 100 bytes"),
        Arguments.of("format: alipay", ALIPAY, "charset"),
        Arguments.of(BANK_SETTINGS, BANK.replace("1234.50", "1.234"), "line 2: .*decimal_mark"),
        Arguments.of(
            BANK_SETTINGS, BANK.replace("2026-12-25", "01/02/2026"), "line 2: .*date_order"),
        Arguments.of(
            BANK_SETTINGS,
            BANK.replace("20261225000000000001", "20.261.225.001"),
            "line 2: .*spreadsheet"),
        Arguments.of(
            BANK_SETTINGS,
            BANK.replace("20261225000000000001", "20\u00A0261"),
            "line 2: .*spreadsheet"),
        Arguments.of(
            BANK_SETTINGS,
            BANK.replace("R7", "2.02612E+19"),
            "line 3: the refund number .*spreadsheet"),
        Arguments.of(BANK_SETTINGS, BANK.replace("-0.07", "0.07"), "line 3: .*columns.type"),
        Arguments.of(BANK_SETTINGS, "", "empty"));
  }

  @ParameterizedTest
  @MethodSource("damaged")
  void whatIsDamagedOrAmbiguousIsRefusedWithItsLineAndCause(
      String settings, String text, String cause) {
    assertThatThrownBy(() -> read(settings, text.getBytes(UTF_8)))
        .isInstanceOf(Refusal.class)
        .message()
        .containsPattern(cause);
  }

  @ParameterizedTest
  @CsvSource({"JPY,jpy,1000,1000", "JPY,392,1000.00,1000", "BHD,048,1.234,1234", "BHD,48,1.5,1500"})
  void anAmountHasTheDecimalsOfItsCurrencyWhichARowMayNameByNumber(
      String currency, String cell, String major, long minor) throws IOException {
    String settings = "format: csv, decimal_mark: '.', columns: {currency: ccy}, currency: ";
    String text = "order,amount,ccy\nA1,%s,%s\n".formatted(major, cell);

    assertThat(read(settings + currency, text.getBytes(UTF_8)))
        .containsExactly(new Row(false, "A1", minor, null, ""));
  }

  @Test
  void aCutOffOrOversizedArchiveIsRefused() throws IOException {
    byte[] whole = gzip(WECHAT);

    assertThatThrownBy(() -> read("format: wechat", Arrays.copyOf(whole, whole.length - 9)))
        .hasMessageContaining("cut off");
    assertThatThrownBy(() -> read("format: wechat, max_size: 1MiB", gzip("\n".repeat(2 << 20))))
        .hasMessageContaining("over the limit");
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  private List<Row> read(String settings, byte[] content) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("switchback.yml"),
            "gateway: {backend: 'http://127.0.0.1:9000'}\nchannels: {one: {statement: {"
                + settings
                + "}}}");
    StatementConfig config = Config.load(file).statements().get("one");
    List<Row> rows = new ArrayList<>();
    StatementFile.read(
        Files.write(folder.resolve("bill"), content),
        "bill",
        config,
        rows::add,
        odd -> fail(odd.toString()),
        share -> {});
    return rows;
  }
}
