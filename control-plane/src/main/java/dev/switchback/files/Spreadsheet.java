package dev.switchback.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/** Writes CSV that Excel opens as it was meant: text stays text, and a number a number. */
public final class Spreadsheet {
  private static final Pattern FORMULA = Pattern.compile("[\\s\\p{Z}]*[=+\\-@＝＋－＠]|[\\t\\r\\n]");
  private static final Pattern NUMBER_OR_DATE = Pattern.compile("\\d[\\d.,:/eE+ -]*");

  private final Appendable out;

  /** Excel needs the byte order mark to take the file for UTF-8. */
  public Spreadsheet(Appendable out, String... headings) {
    this.out = out;
    write('\uFEFF' + line(headings));
  }

  /** Only a {@code String} is guarded as text, so give dates and amounts as what they are. */
  public void row(@Nullable Object... cells) {
    write(line(cells));
  }

  private static String line(@Nullable Object[] cells) {
    return CSVFormat.EXCEL.format(Arrays.stream(cells).map(Spreadsheet::cell).toArray()) + "\r\n";
  }

  private static @Nullable Object cell(@Nullable Object value) {
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    return value instanceof String text ? asText(text) : value;
  }

  /** An apostrophe disarms a formula, and a tab keeps a long number from being rounded. */
  private static String asText(String text) {
    if (FORMULA.matcher(text).lookingAt()) {
      return "'" + text;
    }
    return NUMBER_OR_DATE.matcher(text).matches() ? text + "\t" : text;
  }

  private void write(String text) {
    try {
      out.append(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
