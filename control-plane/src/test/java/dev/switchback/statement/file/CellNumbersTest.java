package dev.switchback.statement.file;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellNumbersTest {
  private static final CellNumbers NUMBERS = new CellNumbers(false, '.');

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          12.499999999999998    | General                        | 12.5
          0.10000000000002274   | General                        | 0.1
          5.5E-17               | General                        | 0
          12.340000152587891    | 0.00                           | 12.34
          1.2E-2                | 0.00E+00                       | 0.0120
          1.234                 | #,##0.000                      | 1.2340
          -1234.5               | #,##0.00_);[Red]\\(#,##0.00\\) | -1234.5
          1234.5                | 0.00 USD                       | 1234.5
          1234.5                | [$MYR-43E]#,##0.00;"days"      | 1234.5
          1234.5                | ""0.00" Dr"                    | -1234.5
          1234.5                | 0.00" Cr";0.00" Dr"            | 1234.5
          1.23456789012345E14   | G/通用格式                      | 123456789012345
          1234567890123456      | 0                              | 1.23456789012346E+15
          1E19                  | @                              | 1E+19
          42                    | 000000_)                       | 000042
          1234567               | 0000                           | 1234567
          42                    | "A-"000\\-00                   | A-000-42
          46381                 | yyyy"年"m"月"d"日";@            | 2026-12-25
          46381                 | [$-F800]dddd\\,\\ mmmm\\ dd    | 2026-12-25
          46381                 | YYYY-MM-DD HH:MM               | 2026-12-25 00:00:00
          46381.395833          | d/m/yy                         | 2026-12-25 09:30:00
          46381.999996          | yyyy-mm-dd hh:mm:ss.000        | 2026-12-25 23:59:59
          46380.99999999999     | m/d/yy h:mm AM/PM              | 2026-12-25 00:00:00
          0.5                   | [h]:mm                         | 12:00:00
          20261225              | yyyy-mm-dd                     | 20261225
          """)
  void aNumberIsSpeltAsWhatItsFormatSaysItIs(double stored, String format, String text) {
    assertThat(NUMBERS.spell(stored, CellFormat.of(format))).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "4, 46381",
    "14, 2026-12-25",
    "22, 2026-12-25 00:00:00",
    "31, 2026-12-25",
    "44, 46381",
    "58, 2026-12-25"
  })
  void aBuiltInFormatIsKnownByItsNumber(int id, String text) {
    assertThat(NUMBERS.spell(46381, CellFormat.builtIn(id))).isEqualTo(text);
  }

  @Property
  void everyAmountOfUpToFifteenDigitsComesBackExactly(
      @ForAll @LongRange(min = -999_999_999_999_999L, max = 999_999_999_999_999L) long minor,
      @ForAll @LongRange(min = 0, max = 4) long decimals) {
    BigDecimal amount = BigDecimal.valueOf(minor, (int) decimals);

    assertThat(new BigDecimal(NUMBERS.spell(amount.doubleValue(), CellFormat.PLAIN)))
        .isEqualByComparingTo(amount);
  }
}
