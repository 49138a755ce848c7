package dev.switchback.statement;

import java.util.List;
import java.util.regex.Pattern;

/** Reads order numbers and references, which spreadsheets like to mistake for numbers. */
public final class Identifiers {
  private static final int MAX_LENGTH = 255;
  private static final String NUMBER_MARKS = ".,+\u00A0\u202F";
  private static final Pattern TAKEN_FOR_NUMBER =
      Pattern.compile(
          "\\d+[.,]\\d+[Ee][-+]?\\d+|\\d[Ee]\\+\\d+|\\d+[.,]0+|\\d{1,3}(,\\d{3})+(\\.0+)?"
              // With fewer points, it may well be an order number as the merchant wrote it.
              + "|\\d{1,3}(\\.\\d{3}){3,}|\\d{1,3}([\\u00A0\\u202F]\\d{3})+");

  private Identifiers() {}

  public static String order(List<String> cells, Header.Column column) {
    String order = column.in(cells);
    if (order.isEmpty()) {
      throw new Unreadable(column.name() + " is empty");
    }
    if (order.length() > MAX_LENGTH || !isPrintable(order)) {
      throw new Unreadable(
          column.name() + " " + Unreadable.quoted(order) + " is not an order number");
    }
    if (wasTakenForNumber(order)) {
      throw new Unreadable(
          "the order number "
              + Unreadable.quoted(order)
              + " was turned into a number by a spreadsheet, which loses digits;"
              + " use the statement as it was downloaded");
    }
    return order;
  }

  /** Nothing is matched by it, so a damaged one is only left out. */
  public static String reference(List<String> cells, Header.Column column) {
    String reference = column.in(cells);
    boolean sound =
        reference.length() <= MAX_LENGTH && isPrintable(reference) && !wasTakenForNumber(reference);
    return sound ? reference : "";
  }

  private static boolean wasTakenForNumber(String text) {
    for (int i = 0; i < NUMBER_MARKS.length(); i++) {
      if (text.indexOf(NUMBER_MARKS.charAt(i)) >= 0) {
        return TAKEN_FOR_NUMBER.matcher(text).matches();
      }
    }
    return false;
  }

  private static boolean isPrintable(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isISOControl(text.charAt(i))) {
        return false;
      }
    }
    return !Lines.isGarbled(text);
  }
}
