package dev.switchback.statement.file;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;

/** Spells a cell's binary number so that it can be read in only one way. */
record CellNumbers(boolean from1904, char decimalMark) {
  /** All that a spreadsheet keeps of a number. */
  private static final MathContext KEPT = new MathContext(15);

  /** Beyond any currency's, and short of the noise that a subtraction leaves. */
  private static final int MAX_DECIMALS = 8;

  private static final int GROUP_DIGITS = 3;

  /** Day 0, given that spreadsheets count a 29 February 1900. */
  private static final LocalDate EPOCH_1900 = LocalDate.of(1899, 12, 30);

  private static final LocalDate EPOCH_1904 = LocalDate.of(1904, 1, 1);
  private static final int DAYS_TO_YEAR_10000 = 2_958_466;
  private static final long DAY_MS = 86_400_000;

  String spell(double value, CellFormat format) {
    if (!Double.isFinite(value)) {
      return "#NUM!";
    }
    if (format instanceof CellFormat.Moment moment && value >= 0 && value < DAYS_TO_YEAR_10000) {
      return moment(value, moment.showsTime());
    }
    BigDecimal number = BigDecimal.valueOf(value).round(KEPT);
    if (number.precision() - number.scale() > KEPT.getPrecision()) {
      // It has lost digits. With an exponent, it is never taken for an order or an amount.
      return number.stripTrailingZeros().toString();
    }
    number = number.setScale(MAX_DECIMALS, RoundingMode.HALF_UP).stripTrailingZeros();
    if (number.scale() > GROUP_DIGITS + 2 && value == (double) (float) value) {
      // Its writer had it in single precision: 12.340000152587891.
      number = new BigDecimal(Float.toString((float) value));
    }
    // 1.234 could be thousands, which 1.2340 cannot.
    String text =
        (number.scale() == GROUP_DIGITS ? number.setScale(GROUP_DIGITS + 1) : number)
            .toPlainString()
            .replace('.', decimalMark);
    if (format instanceof CellFormat.Padded padded && value >= 0 && number.scale() <= 0) {
      return filled(padded.template(), text);
    }
    return format instanceof CellFormat.Debit && value > 0 ? "-" + text : text;
  }

  private String moment(double days, boolean showsTime) {
    long ms = Math.round(days * DAY_MS);
    // To the nearest second, but never into the next day.
    long second = Math.min(ms % DAY_MS + 500, DAY_MS - 1) / 1000;
    String time = LocalTime.ofSecondOfDay(second).format(DateTimeFormatter.ISO_LOCAL_TIME);
    if (days < 1) {
      return time;
    }
    LocalDate date = (from1904 ? EPOCH_1904 : EPOCH_1900).plusDays(ms / DAY_MS);
    return showsTime || second > 0 ? date + " " + time : date.toString();
  }

  /** From the right; the first place takes all the digits that are left. */
  private static String filled(String template, String digits) {
    StringBuilder text = new StringBuilder(template);
    int first = template.indexOf(CellFormat.Padded.DIGIT);
    int left = digits.length();
    for (int i = template.length() - 1; i > first; i--) {
      if (template.charAt(i) == CellFormat.Padded.DIGIT) {
        text.setCharAt(i, left > 0 ? digits.charAt(--left) : '0');
      }
    }
    return text.replace(first, first + 1, left > 0 ? digits.substring(0, left) : "0").toString();
  }
}
