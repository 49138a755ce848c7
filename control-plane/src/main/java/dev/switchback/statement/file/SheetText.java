package dev.switchback.statement.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.statement.StatementConfig;
import dev.switchback.statement.StatementReader;
import dev.switchback.statement.Unreadable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Objects;
import javax.xml.stream.XMLStreamException;

/** Writes a sheet as CSV with one line for each row, so that a line's number is its row's. */
final class SheetText {
  private final OutputStream out;
  private final SizeLimit limit;
  private final char separator;

  private SheetText(OutputStream out, StatementConfig config) {
    this.out = out;
    limit = new SizeLimit(config.maxSize());
    separator = Objects.requireNonNullElse(config.notation().separator(), ',');
  }

  /** A sheet leaves out empty cells, so rows are filled up to the header's width. */
  static StatementFile of(SheetRows rows, int width, StatementConfig config)
      throws IOException, XMLStreamException {
    Spool spool = new Spool();
    try {
      new SheetText(spool.out(), config).writeAll(rows, width);
      return new StatementFile(spool.stream(), spool.size(), spool);
    } catch (IOException | XMLStreamException | RuntimeException e) {
      spool.close();
      throw e;
    }
  }

  private void writeAll(SheetRows rows, int width) throws IOException, XMLStreamException {
    // The mark overrides any configured charset.
    write("\uFEFF");
    long line = 0;
    for (List<String> cells = rows.next(); cells != null; cells = rows.next()) {
      if (rows.number() > StatementReader.MAX_LINES) {
        throw new Unreadable(
            "the sheet is over the limit of " + StatementReader.MAX_LINES + " rows");
      }
      while (++line < rows.number()) {
        write("\n");
      }
      StringBuilder text = new StringBuilder();
      for (int i = 0; i < Math.max(width, cells.size()); i++) {
        text.append(i < cells.size() ? quoted(cells.get(i)) : "").append(separator);
      }
      text.setCharAt(text.length() - 1, '\n');
      write(text.toString());
    }
  }

  private String quoted(String cell) {
    String text = cell.replace('\r', ' ').replace('\n', ' ');
    return text.indexOf(separator) < 0 && text.indexOf('"') < 0
        ? text
        : '"' + text.replace("\"", "\"\"") + '"';
  }

  /** Many cells may share one long string, so the text can outgrow the workbook. */
  private void write(String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    limit.add(bytes.length);
    out.write(bytes);
  }
}
