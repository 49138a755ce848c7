package dev.switchback.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/** Aligned columns for a terminal. Cells are text: nothing in them can move the cursor. */
final class Table {
  /** The style is one of picocli's, such as {@code green} or {@code bold,red}; empty for none. */
  record Cell(String text, String style) {}

  private final List<List<Cell>> rows = new ArrayList<>();

  Table(String... headers) {
    rows.add(Arrays.stream(headers).map(header -> new Cell(header, "bold")).toList());
  }

  Table row(@Nullable Object... cells) {
    rows.add(Arrays.stream(cells).map(Table::cell).toList());
    return this;
  }

  void print(PrintWriter out, Ansi ansi) {
    int[] widths = new int[rows.get(0).size()];
    for (List<Cell> row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], width(row.get(column).text())));
    }
    for (List<Cell> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        Cell cell = row.get(column);
        line.append(painted(cell, ansi))
            .append(" ".repeat(widths[column] - width(cell.text()) + 2));
      }
      out.println(line.toString().stripTrailing());
    }
  }

  /** A user's text, with control and direction characters made harmless. */
  static String plain(String text) {
    return text.replaceAll("[\\t\\r\\n]+", " ")
        .replaceAll("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]", "?");
  }

  private static Cell cell(@Nullable Object value) {
    if (value instanceof Cell styled) {
      return new Cell(plain(styled.text()), styled.style());
    }
    return new Cell(value == null ? "-" : plain(value.toString()), "");
  }

  private static String painted(Cell cell, Ansi ansi) {
    if (!ansi.enabled() || cell.style().isEmpty()) {
      return cell.text();
    }
    return Ansi.Style.on(Ansi.Style.parse(cell.style())) + cell.text() + Ansi.Style.reset.on();
  }

  /** Chinese characters and full-width punctuation take two columns. */
  private static int width(String text) {
    return text.codePoints()
        .map(
            c ->
                (c >= 0x2E80 && c <= 0xD7A3) || (c >= 0xFF01 && c <= 0xFF60) || c >= 0x1F300
                    ? 2
                    : 1)
        .sum();
  }
}
