package dev.switchback.statement;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.jspecify.annotations.Nullable;

/**
 * Splits lines into cells. Spreadsheets and banks quote as CSV does. The providers do not quote at
 * all, so in their files a quote may be just part of a product's name; hence one line at a time.
 */
public final class Cells {
  private final char separator;
  private final String plain;
  private final String beforeBacktick;
  private final CSVFormat quoted;

  Cells(char separator) {
    this.separator = separator;
    plain = String.valueOf(separator);
    beforeBacktick = separator + "`";
    quoted =
        CSVFormat.RFC4180
            .builder()
            .setDelimiter(separator)
            .setIgnoreSurroundingSpaces(true)
            .setTrailingData(true)
            .get();
  }

  char separator() {
    return separator;
  }

  /** A line by itself, with an unclosed quote taken as text. */
  List<String> of(String line) {
    List<String> cells = asCsv(line);
    return cells != null ? cells : split(line, plain);
  }

  /** The row that starts on this line, which goes on while a quoted cell does. */
  List<String> row(String line, int width, Lines lines) throws IOException {
    if (line.startsWith("`")) {
      List<String> cells = split(withoutTrailingSeparators(line), beforeBacktick);
      if (cells.size() >= width) {
        return cells;
      }
    }
    List<String> cells = asCsv(line);
    if (cells != null) {
      return cells;
    }
    List<String> unquoted = split(line, plain);
    // A row of full width is whole, unless what is open is its last cell.
    if (unquoted.size() >= width && !unquoted.get(width - 1).startsWith("\"")) {
      return unquoted;
    }
    StringBuilder text = new StringBuilder(line);
    while (cells == null) {
      String more = lines.next();
      if (more == null || text.append('\n').append(more).length() > Lines.MAX_LINE_BYTES) {
        throw new Unreadable("a quote is opened and never closed");
      }
      cells = more.indexOf('"') < 0 ? null : asCsv(text.toString());
    }
    if (unquoted.size() >= width && swallowsRow(text, line, width)) {
      throw new Unreadable("a quote opened here runs over what looks like another row");
    }
    return cells;
  }

  /** No backtick follows them, so they would stay in the last cell. */
  private String withoutTrailingSeparators(String line) {
    int end = line.length();
    while (end > 0 && line.charAt(end - 1) == separator) {
      end--;
    }
    return line.substring(0, end);
  }

  private boolean swallowsRow(StringBuilder text, String firstLine, int width) {
    return text.substring(firstLine.length())
        .lines()
        .anyMatch(line -> split(line, plain).size() >= width);
  }

  /** Without the padding and the marks that make a spreadsheet keep a value as text. */
  static String clean(String cell) {
    int start = 0;
    int end = cell.length();
    while (start < end
        && (isPadding(cell.charAt(start)) || "`'".indexOf(cell.charAt(start)) >= 0)) {
      start++;
    }
    while (end > start && isPadding(cell.charAt(end - 1))) {
      end--;
    }
    boolean formula =
        end - start > 2 && cell.startsWith("=\"", start) && cell.charAt(end - 1) == '"';
    return formula ? cell.substring(start + 2, end - 1) : cell.substring(start, end);
  }

  static boolean areBlank(List<String> cells) {
    for (String cell : cells) {
      if (!clean(cell).isEmpty()) {
        return false;
      }
    }
    return true;
  }

  public static List<String> filled(List<String> cells) {
    return cells.stream().map(Cells::clean).filter(cell -> !cell.isEmpty()).toList();
  }

  private static boolean isPadding(char c) {
    return c <= ' ' || (c >= 0xA0 && (Character.isSpaceChar(c) || c == 0x200B || c == 0xFEFF));
  }

  /** Null while a quoted cell is open. */
  private @Nullable List<String> asCsv(String text) {
    if (text.indexOf('"') < 0) {
      return split(text, plain);
    }
    try (CSVParser parser = CSVParser.parse(text, quoted)) {
      return parser.iterator().next().toList();
    } catch (IOException | UncheckedIOException stillOpen) {
      return null;
    }
  }

  private static List<String> split(String line, String mark) {
    List<String> cells = new ArrayList<>(32);
    int start = 0;
    for (int end = line.indexOf(mark); end >= 0; end = line.indexOf(mark, start)) {
      cells.add(line.substring(start, end));
      start = end + mark.length();
    }
    cells.add(line.substring(start));
    return cells;
  }
}
