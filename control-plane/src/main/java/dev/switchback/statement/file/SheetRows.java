package dev.switchback.statement.file;

import dev.switchback.statement.Cells;
import dev.switchback.statement.Lines;
import dev.switchback.statement.Unreadable;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/** A sheet's rows as text, each cell in its column. Hidden and filtered rows are rows too. */
final class SheetRows implements Closeable {
  private static final int MAX_COLUMNS = 16_384;

  /** It ends in a control character, so that it is no order number either. */
  private static final String UNCALCULATED = "formula never calculated\u007F";

  /**
   * What the cells of all sheets refer to.
   *
   * @param awaitsCalculation its writer could not calculate, and may have stored 0 for each formula
   */
  record Book(
      SharedStrings strings,
      List<CellFormat> formats,
      CellNumbers numbers,
      boolean awaitsCalculation) {}

  private final WorkbookXml sheet;
  private final Book book;
  private long number;

  SheetRows(WorkbookXml sheet, Book book) {
    this.sheet = sheet;
    this.book = book;
  }

  /** The next row with anything in it, up to its last such cell. */
  @Nullable List<String> next() throws XMLStreamException {
    while (sheet.seek("row")) {
      number = Math.max(number + 1, Long.parseLong("0" + sheet.attribute("r")));
      List<String> cells = cells();
      if (!cells.isEmpty()) {
        return cells;
      }
    }
    return null;
  }

  long number() {
    return number;
  }

  private List<String> cells() throws XMLStreamException {
    List<String> cells = new ArrayList<>();
    int column = -1;
    int length = 0;
    for (int row = sheet.depth(); sheet.nextWithin(row); ) {
      if (!sheet.is("c")) {
        continue;
      }
      column = column(sheet.attribute("r"), column + 1);
      String text = Cells.clean(value());
      length += text.length();
      if (length > Lines.MAX_LINE_BYTES) {
        throw new Unreadable(
            "row " + number + " is over the limit of " + Lines.MAX_LINE_BYTES + " characters");
      }
      if (!text.isEmpty()) {
        while (cells.size() <= column) {
          cells.add("");
        }
        cells.set(column, text);
      }
    }
    return cells;
  }

  /** From a reference such as AB12, which a cell need not have. */
  private static int column(String reference, int following) {
    int letters = 0;
    for (int i = 0; i < reference.length() && reference.charAt(i) >= 'A' && i <= 3; i++) {
      letters = letters * 26 + Character.toUpperCase(reference.charAt(i)) - 'A' + 1;
    }
    int column = letters == 0 ? following : letters - 1;
    if (column >= MAX_COLUMNS) {
      throw WorkbookXml.damaged("a cell lies beyond the last column");
    }
    return column;
  }

  private String value() throws XMLStreamException {
    String type = sheet.attribute("t");
    String style = sheet.attribute("s");
    String stored = "";
    boolean isFormula = false;
    for (int cell = sheet.depth(); sheet.nextWithin(cell); ) {
      if (sheet.is("v")) {
        stored = WorkbookXml.unescaped(sheet.text());
      } else if (sheet.is("is")) {
        stored = sheet.richText();
      } else {
        isFormula |= sheet.is("f");
      }
    }
    if (isFormula
        && (stored.isEmpty()
            ? !type.equals("str")
            : book.awaitsCalculation && stored.equals("0"))) {
      return UNCALCULATED;
    }
    if (stored.isBlank()) {
      return "";
    }
    return switch (type) {
      case "", "n" -> number(stored, style.isEmpty() ? 0 : Integer.parseInt(style));
      case "s" -> book.strings.get(Integer.parseInt(stored.strip()));
      case "b" -> stored.equals("1") ? "TRUE" : "FALSE";
      default -> stored;
    };
  }

  private String number(String stored, int style) {
    boolean isKnown = style >= 0 && style < book.formats.size();
    return book.numbers.spell(
        Double.parseDouble(stored), isKnown ? book.formats.get(style) : CellFormat.PLAIN);
  }

  @Override
  public void close() throws IOException {
    sheet.close();
  }
}
