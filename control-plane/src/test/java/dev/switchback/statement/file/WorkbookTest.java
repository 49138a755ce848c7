package dev.switchback.statement.file;

import static dev.switchback.statement.file.Xlsx.number;
import static dev.switchback.statement.file.Xlsx.row;
import static dev.switchback.statement.file.Xlsx.text;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.Refusal;
import dev.switchback.daemon.Config;
import dev.switchback.statement.Oddity;
import dev.switchback.statement.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The files in {@code workbooks/} were saved by the programs that they are named after. */
class WorkbookTest {
  private static final String CSV = "format: csv";
  private static final String TIMED = "format: csv, columns: {time: Time}";
  private static final String HEADER = row(text("Order"), text("Amount"), text("Memo"));
  private static final String SALE = row(text("A1"), number("12.5"));
  private static final Row A1 = new Row(false, "A1", 1250, null, "");
  private static final List<Row> SAVED =
      List.of(
          new Row(
              false, "20261225000000000001", 123_450, Instant.parse("2026-12-25T01:30:00Z"), ""),
          new Row(false, "123456789012345", 1250, Instant.parse("2026-12-25T15:59:59Z"), ""),
          new Row(true, "订单-7", 7, Instant.parse("2026-12-25T04:00:00Z"), ""));

  private final List<Oddity> oddities = new ArrayList<>();
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"libreoffice", "openpyxl", "poi", "xlsxwriter"})
  void aWorkbookReadsAlikeWhoeverSavedOrPackedIt(String writer) throws IOException {
    byte[] book = saved(writer + ".xlsx");

    assertThat(read(TIMED, book)).isEqualTo(SAVED);
    assertThat(read(TIMED, gzip(book))).isEqualTo(SAVED);
    assertThat(read(TIMED, Xlsx.zip(Map.of("day/bill.xlsx", book, "day/~$bill.xlsx", new byte[9]))))
        .isEqualTo(SAVED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"charset: GBK", "separator: tab", "separator: '-'", "decimal_mark: ','"})
  void settingsThatWereMadeForABanksCsvDoNoHarm(String setting) throws IOException {
    assertThat(read(TIMED + ", " + setting, saved("libreoffice.xlsx"))).isEqualTo(SAVED);
  }

  @Test
  void threeDecimalsAreNeverThousands() throws IOException {
    assertThat(read(CSV + ", currency: KWD", sheet(HEADER + row(text("A1"), number("1.234")))))
        .extracting(Row::amount)
        .containsExactly(1234L);
  }

  @Test
  void sharedTextIsJoinedFromItsRunsWithoutItsPhoneticGuide() throws IOException {
    String strings =
        "<sst><si><t/></si><si><r><t>A</t></r><r><rPr><b/></rPr><t>_x0031_</t></r>"
            + "<rPh><t>エー</t></rPh></si></sst>";
    Xlsx book =
        new Xlsx()
            .sheet(
                "Day",
                HEADER + row("<c t='s'><v>1</v></c>", text("12.50"), "<c t='s'><v>0</v></c>"))
            .part("strings", "sharedStrings", strings);

    assertThat(read(CSV, book.bytes())).containsExactly(A1);
  }

  @Test
  void aLinesNumberIsItsRowsDespiteGapsAndBreaks() throws IOException {
    String rows =
        """
        <row r='3'><c r='B3' t='str'><v>Or_x000D_&#10;der</v></c><c r='D3' t='str'><v>Memo</v></c>
          <c r='AA3' t='str'><v>Amount</v></c></row>
        <row r='5' hidden='1'><c r='B5' t='str'><v>A1</v></c><c r='D5' t='str'><v>"a,&#10;b</v></c>
          <c r='AA5'><v>12.5</v></c><c r='AC5' s='1'/></row>
        <row r='9'><c r='B9' t='str'><v>A2</v></c><c r='AA9' t='e'><v>#N/A</v></c></row>
        """;

    assertThat(read(CSV, sheet(rows))).containsExactly(A1);
    assertThat(oddities).extracting(Oddity::line).containsExactly(9L);
    assertThat(oddities.get(0).cause()).contains("'#N/A' is not an amount");
  }

  @Test
  void aFormulaGivesItsStoredValueAndIsOddWithoutOne() throws IOException {
    String rows =
        row(
                "<c t='str'><f>X1</f><v>A1</v></c>",
                "<c><f>25/2</f><v>12.5</v></c>",
                "<c><f>X1</f></c>")
            + row(text("A2"), "<c><f>25/2</f><v>0</v></c>")
            + row("<c><f>X1</f><v/></c>", number("1"));
    Xlsx book = new Xlsx().settings("<calcPr fullCalcOnLoad='1'/>").sheet("Day", HEADER + rows);

    assertThat(read(CSV, book.bytes())).containsExactly(A1);
    assertThat(oddities).hasSize(2).allMatch(odd -> odd.cause().contains("never calculated"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1234567890123456", "2.02612250000000E+19", "1E+15"})
  void anOrderNumberThatHasLostDigitsIsRefused(String stored) throws IOException {
    assertRefused(CSV, sheet(HEADER + row(number(stored), number("1"))), "line 2: .*loses digits");
  }

  @Test
  void aProvidersBillIsReadFromAWorkbookToo() throws IOException {
    String rows =
        row(text("#支付宝业务明细查询"))
            + row(text("商户订单号"), text("业务类型"), text("完成时间"), text("订单金额（元）"), text("备注"))
            + row(
                text("A1\t"), text("交易"), "<c t='d'><v>2026-12-25T09:30:00</v></c>", number("12.5"))
            + row(text("#交易合计：1笔"))
            + row(text("#退款合计：0笔"));

    assertThat(read("format: alipay", sheet(rows)))
        .containsExactly(new Row(false, "A1", 1250, Instant.parse("2026-12-25T01:30:00Z"), ""));
  }

  @Test
  void sheetsThatHoldNoRowsOfAStatementArePassedOver() throws IOException {
    Xlsx book =
        new Xlsx()
            .sheet("Summary", row(text("Orders"), number("1")))
            .sheet("Template", "hidden", HEADER)
            .sheet("Day", HEADER + SALE)
            .sheet("Refunds", HEADER)
            .sheet("Sheet3", "");

    assertThat(read(CSV, book.bytes())).containsExactly(A1);
    assertThat(read(CSV, sheet(HEADER))).isEmpty();
  }

  @Test
  void noSheetWithRowsIsSilentlyLeftOutAndNoHiddenOneIsSilentlyRead() throws IOException {
    byte[] two = new Xlsx().sheet("1", HEADER + SALE).sheet("2", HEADER + SALE).bytes();
    Xlsx hidden = new Xlsx().sheet("Old", "veryHidden", HEADER + SALE).sheet("Empty", HEADER);

    assertRefused(CSV, two, "the sheets '1', '2' each have rows");
    assertRefused(CSV, hidden.bytes(), "'Old' .hidden.; unhide it");
    assertRefused(CSV, hidden.sheet("New", HEADER + SALE).bytes(), "'Old' .hidden., 'New' each");
    assertRefused(CSV, sheet(SALE), "no sheet has a header with the column");
  }

  @Test
  void maxSizeBoundsTheUnpackedPartsAndTheTextThatTheyMake() throws IOException {
    String limited = CSV + ", max_size: 100KiB";
    Xlsx repeated =
        new Xlsx()
            .sheet("Day", HEADER + row(text("A1"), number("1"), "<c t='s'><v>0</v></c>").repeat(20))
            .part(
                "strings", "sharedStrings", "<sst><si><t>" + "x".repeat(9000) + "</t></si></sst>");

    assertRefused(limited, sheet(HEADER + "<row/>".repeat(20_000)), "statement.max_size");
    assertRefused(limited, repeated.bytes(), "statement.max_size");
    assertRefused(CSV, sheet(HEADER + row(text("x".repeat(2 << 20)))), "a cell is over the limit");
    assertRefused(CSV, sheet(HEADER + "<row r='99999999999'>" + text("A") + "</row>"), "limit");
  }

  @Test
  void aDamagedWorkbookIsCalledThat() throws IOException {
    byte[] whole = saved("poi.xlsx");

    assertRefused(CSV, Arrays.copyOf(whole, whole.length - 30), "damaged or cut off");
    for (String row : List.of("<row>", row(number("x")), row("<c t='s'><v>7</v></c>"))) {
      assertRefused(CSV, sheet(HEADER + SALE + row), "the workbook is damaged");
    }
  }

  @Test
  void anEntityIsNeverExpanded() throws IOException {
    Path order = Files.writeString(folder.resolve("order"), "A1");
    String strings =
        "<!DOCTYPE sst [<!ENTITY e SYSTEM '%s'>]><sst><si><t>&e;</t></si></sst>"
            .formatted(order.toUri());
    Xlsx book =
        new Xlsx()
            .sheet("Day", HEADER + row("<c t='s'><v>0</v></c>", number("1")))
            .part("strings", "sharedStrings", strings);

    assertRefused(CSV, book.bytes(), "it has a DTD");
  }

  @ParameterizedTest
  @CsvSource({
    "zipcrypto.zip,   it is a ZIP with a password",
    "aes.zip,         it is a ZIP with a password",
    "password.xlsx,   it is a workbook with a password",
    "libreoffice.xls, it is an old Excel workbook",
    "libreoffice.ods, it is an OpenDocument file"
  })
  void whatCannotBeReadIsNamed(String file, String cause) throws IOException {
    assertRefused(CSV, saved(file), cause);
    assertRefused(CSV, Xlsx.zip(Map.of(file, saved(file))), cause);
  }

  @ParameterizedTest
  @CsvSource({
    "%PDF-1.7, it is a PDF",
    "'\r\n<HTML xmlns:x=\"urn:x\"><table><tr><td>Order', it is HTML or XML",
    "<table><tr><td>Order, it is HTML or XML",
    "<?xml version=\"1.0\"?><Workbook>, it is HTML or XML"
  })
  void aDocumentIsNamedWhateverItsFileIsCalled(String start, String cause) throws IOException {
    assertRefused(CSV, start.getBytes(UTF_8), cause);
    assertRefused(CSV, gzip(start.getBytes(UTF_16LE)), cause);
  }

  @Test
  void anArchiveInsideAnArchiveIsCalledThat() throws IOException {
    byte[] inner = Xlsx.zip(Map.of("bill.csv", "Order,Amount\n".getBytes(UTF_8)));

    assertRefused(CSV, gzip(inner), "an archive inside an archive");
  }

  private void assertRefused(String settings, byte[] content, String cause) {
    assertThatThrownBy(() -> read(settings, content))
        .isInstanceOf(Refusal.class)
        .message()
        .containsPattern(cause);
  }

  private static byte[] sheet(String rows) throws IOException {
    return new Xlsx().sheet("Day", rows).bytes();
  }

  private static byte[] saved(String name) throws IOException {
    try (InputStream in = WorkbookTest.class.getResourceAsStream("/workbooks/" + name)) {
      return in.readAllBytes();
    }
  }

  private static byte[] gzip(byte[] content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(content);
    }
    return bytes.toByteArray();
  }

  private List<Row> read(String settings, byte[] content) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("switchback.yml"),
            "gateway: {backend: 'http://127.0.0.1:9000'}\nchannels: {one: {statement: {%s}}}"
                .formatted(settings));
    List<Row> rows = new ArrayList<>();
    StatementFile.read(
        Files.write(folder.resolve("bill"), content),
        "bill",
        Config.load(config).statements().get("one"),
        rows::add,
        oddities::add,
        share -> {});
    return rows;
  }
}
