package dev.switchback.statement.file;

import dev.switchback.statement.Unreadable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLStreamException;

/** What a cell's number format says that the number is. How it looks is left out. */
sealed interface CellFormat {
  CellFormat PLAIN = new Plain();

  /** Excel itself allows 65,490. */
  int MAX_STYLES = 1 << 20;

  int MAX_CODES = 10_000;
  int MAX_CODE_LENGTH = 255;

  /** Quoted, escaped, padding, or a colour, condition or locale. {@code [h]} is none of these. */
  Pattern DECORATION = Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]");

  record Plain() implements CellFormat {}

  /** A number of days. */
  record Moment(boolean showsTime) implements CellFormat {}

  /** An identifier with leading zeros, or with fixed text in it: {@code "A-"000000}. */
  record Padded(String template) implements CellFormat {
    static final char DIGIT = '\0';
  }

  /** Money going out, which only the format's {@code "Dr"} tells from money coming in. */
  record Debit() implements CellFormat {}

  /** By the index that cells give as their style. */
  static List<CellFormat> readAll(WorkbookXml styles) throws XMLStreamException {
    Map<Integer, CellFormat> custom = new HashMap<>();
    List<CellFormat> formats = new ArrayList<>();
    while (styles.nextWithin(0) && !styles.is("cellXfs")) {
      if (styles.is("numFmt")) {
        custom.put(
            Integer.parseInt(styles.attribute("numFmtId")), of(styles.attribute("formatCode")));
        requireFew(custom.size(), MAX_CODES);
      }
    }
    for (int list = styles.depth(); styles.nextWithin(list); ) {
      if (styles.is("xf")) {
        int id = Integer.parseInt("0" + styles.attribute("numFmtId"));
        formats.add(custom.getOrDefault(id, builtIn(id)));
        requireFew(formats.size(), MAX_STYLES);
      }
    }
    return formats;
  }

  private static void requireFew(int count, int limit) {
    if (count > limit) {
      throw new Unreadable("the workbook is over the limit of " + limit + " formats");
    }
  }

  /** 27 to 36 and 50 to 58 are those of Chinese, Japanese and Korean editions. */
  static CellFormat builtIn(int id) {
    return switch (id) {
      case 14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58 -> new Moment(false);
      case 18, 19, 20, 21, 22, 32, 33, 34, 35, 45, 46, 47, 55, 56 -> new Moment(true);
      default -> PLAIN;
    };
  }

  static CellFormat of(String code) {
    if (code.length() > MAX_CODE_LENGTH) {
      return PLAIN;
    }
    String positive = code.split(";(?=([^\"]*\"[^\"]*\")*[^\"]*$)", -1)[0];
    String bare = DECORATION.matcher(positive.toLowerCase(Locale.ROOT)).replaceAll("");
    // The zeros in ss.000 are no number's, and the letters in 0.00 USD no date's.
    if (bare.replaceAll("s[.,]0+", "s").matches("[^0#?]*[ymdhs][^0#?]*")) {
      return new Moment(bare.matches(".*[hs].*"));
    }
    if (positive.replaceAll("[\"\\\\]", "").matches("(?i).*[0#] ?dr\\.? ?")) {
      return new Debit();
    }
    return bare.matches("[ -]*(0[ -]*){2,}") ? new Padded(template(positive)) : PLAIN;
  }

  private static String template(String code) {
    return Pattern.compile(DECORATION.pattern() + "|0")
        .matcher(code)
        .replaceAll(
            token -> {
              String text = token.group();
              return Matcher.quoteReplacement(
                  switch (text.charAt(0)) {
                    case '0' -> String.valueOf(Padded.DIGIT);
                    case '"' -> text.substring(1, text.length() - 1);
                    case '\\' -> text.substring(1);
                    default -> "";
                  });
            });
  }
}
