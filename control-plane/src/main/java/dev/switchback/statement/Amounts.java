package dev.switchback.statement;

import dev.switchback.config.AmountUnit;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads money exactly, into minor units. */
public final class Amounts {
  private static final int MAX_DIGITS = 15;
  private static final Pattern SIGNED = Pattern.compile("([-+(]?)([\\d.,][\\d.,' ]{0,40}?)([-)]?)");
  private static final Pattern GROUPED =
      Pattern.compile("\\d*|[1-9]\\d{0,2}([.,' ])(?:\\d{2,3}\\1)*\\d{3}");
  private static final Pattern GROUP_OR_FRACTION = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");

  private final Notation notation;
  private final String code;
  private final int scale;
  private final boolean commasGroup;
  private final Pattern currencySigns;

  Amounts(Notation notation, char separator) {
    this.notation = notation;
    scale = notation.amountUnit() == AmountUnit.MINOR ? 0 : notation.minorDigits();
    // Files with semicolons come from places that write decimal commas.
    commasGroup = separator != ';' && scale < 3;
    code = notation.currency() == null ? "" : notation.currency().getCurrencyCode();
    currencySigns =
        Pattern.compile(
            switch (code) {
              case "" -> " ?(\\p{Sc}|元|CNY|RMB) ?";
              case "CNY" -> " ?(¥|元|CNY|RMB) ?";
              default -> " ?(\\p{Sc}|" + code + ") ?";
            });
  }

  public long parse(String text, String column) {
    long plain = plain(text);
    return plain >= 0 ? plain : spelt(text, column);
  }

  public long in(List<String> cells, Header.Column column) {
    return parse(column.in(cells), column.name());
  }

  /** For a column that is left empty on rows that it does not concern. */
  public long orZero(List<String> cells, Header.Column column) {
    String text = column.in(cells);
    return text.isEmpty() ? 0 : parse(text, column.name());
  }

  /** An empty cell names no currency, and so no other. */
  public void requireCurrency(String found) {
    if (!found.isEmpty() && !notation.isIn(found)) {
      throw new Unreadable(
          "the row is in " + Unreadable.quoted(found) + ", but statement.currency is " + code);
    }
  }

  public String format(long minor) {
    return BigDecimal.valueOf(minor, scale).toPlainString();
  }

  /** The usual spelling, {@code 123.45}, without any allocation; otherwise -1. */
  private long plain(String text) {
    int point = scale == 0 ? -1 : text.length() - scale - 1;
    if (text.length() > MAX_DIGITS
        || (scale == 0 ? text.isEmpty() : scale != 2 || point < 1 || text.charAt(point) != '.')
        || Character.valueOf(',').equals(notation.decimalMark())) {
      return -1;
    }
    long value = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= '0' && c <= '9') {
        value = value * 10 + (c - '0');
      } else if (i != point) {
        return -1;
      }
    }
    return value;
  }

  private long spelt(String text, String column) {
    String normal =
        Normalizer.normalize(text, Normalizer.Form.NFKC)
            .toUpperCase(Locale.ROOT)
            .replace('−', '-')
            .replace('’', '\'');
    Matcher signed = SIGNED.matcher(currencySigns.matcher(normal).replaceFirst(""));
    if (!signed.matches()
        || !(signed.group(1) + "|" + signed.group(3)).matches("[-+]?\\||\\|-|\\(\\|\\)")) {
      throw problem(column, text, "is not an amount");
    }
    String number = signed.group(2);
    int mark = decimalMarkIn(number, column);
    String whole = mark < 0 ? number : number.substring(0, mark);
    String fraction = mark < 0 ? "" : number.substring(mark + 1);
    if (!GROUPED.matcher(whole).matches()
        || !fraction.matches(mark < 0 ? "" : "\\d+")
        || (mark >= 0 && whole.indexOf(number.charAt(mark)) >= 0)) {
      throw problem(column, text, "is not an amount");
    }
    BigDecimal minor =
        new BigDecimal("0" + whole.replaceAll("\\D", "") + "." + fraction + "0")
            .movePointRight(scale)
            .stripTrailingZeros();
    if (minor.scale() > 0) {
      throw problem(column, text, "has a fraction of the smallest unit");
    }
    if (minor.precision() - minor.scale() > MAX_DIGITS) {
      throw problem(column, text, "is too large");
    }
    boolean negative = signed.group(1).equals("-") || !signed.group(3).isEmpty();
    return negative ? -minor.longValueExact() : minor.longValueExact();
  }

  /** Its position, or -1 for a whole number. */
  private int decimalMarkIn(String number, String column) {
    if (notation.decimalMark() != null) {
      return number.lastIndexOf(notation.decimalMark());
    }
    int last = Math.max(number.lastIndexOf('.'), number.lastIndexOf(','));
    if (GROUP_OR_FRACTION.matcher(number).matches()) {
      if (number.charAt(last) == ',' && commasGroup) {
        return -1;
      }
      throw problem(column, number, "may be thousands or a fraction; set statement.decimal_mark");
    }
    return last >= 0 && number.indexOf(number.charAt(last)) == last ? last : -1;
  }

  private static Unreadable problem(String column, String text, String cause) {
    return new Unreadable(column + " " + Unreadable.quoted(text) + " " + cause);
  }
}
