package dev.switchback.statement;

import dev.switchback.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Streams a statement's rows. A row that is not certain is odd; a file that is not is refused. */
public final class StatementReader {
  public static final long MAX_LINES = 20_000_000;
  public static final int MAX_TITLE_LINES = 100;

  /** A first line that tells Excel the separator. */
  private static final Pattern DECLARED_SEPARATOR = Pattern.compile("(?i)\"?sep=([^\\w\"])\\W*");

  /** Whether it lists payments, or refunds, tells if the absence of one means anything. */
  public record Summary(
      Totals totals, Map<String, Long> fees, boolean listsPayments, boolean listsRefunds) {}

  private record Table(Header header, Cells cells, Layout layout) {}

  private final StatementConfig config;
  private final Lines lines;
  private long line;

  private StatementReader(StatementConfig config, Lines lines) {
    this.config = config;
    this.lines = lines;
  }

  /**
   * The rows count only if this returns: the summary, which shows a cut-off file, comes last.
   *
   * @param name what a refusal calls the file
   */
  public static Summary read(
      Lines lines,
      String name,
      StatementConfig config,
      Consumer<Row> rows,
      Consumer<Oddity> oddities)
      throws IOException {
    StatementReader reader = new StatementReader(config, lines);
    try {
      return reader.readRows(rows, oddities);
    } catch (Unreadable | OddRow e) {
      throw new Refusal(name + ", line " + reader.line + ": " + e.getMessage(), e);
    } catch (ArithmeticException e) {
      throw new Refusal(name + ", line " + reader.line + ": the total is too large", e);
    }
  }

  private Summary readRows(Consumer<Row> rows, Consumer<Oddity> oddities) throws IOException {
    Table table = findHeader();
    Layout layout = table.layout;
    int width = table.header.width();
    Totals totals = Totals.NONE;
    OddRows oddRows = new OddRows();
    long lastFilledLine = line;
    List<String> last = List.of();
    OddRow lastFault = null;
    for (String text = nextLine(); text != null; text = nextLine()) {
      List<String> cells = text.isEmpty() ? List.of() : table.cells.row(text, width, lines);
      if (Cells.areBlank(cells)) {
        continue;
      }
      lastFilledLine = line;
      last = cells;
      lastFault = null;
      try {
        Row row = layout.read(cells);
        if (row == null) {
          oddRows.addLeftOut(cells, width);
        } else {
          oddRows.addSound();
          totals = totals.plus(row);
          rows.accept(row);
        }
      } catch (OddRow | Unreadable e) {
        if (table.header.isRepeatedBy(cells)) {
          continue;
        }
        if (Lines.isGarbled(text)) {
          throw wrongCharset();
        }
        if (!(e instanceof OddRow odd)) {
          throw e;
        }
        lastFault = odd;
        oddRows.add(odd, line);
        oddities.accept(odd.at(line));
      }
    }
    Oddity ruling = oddRows.ruling();
    if (ruling != null) {
      line = ruling.line();
      throw new Unreadable(
          "%s; %s cannot be read, so check the statement's settings"
              .formatted(ruling.cause(), oddRows.share()));
    }
    line = lastFilledLine;
    if (!last.isEmpty() && isCut(layout, last, width, lastFault)) {
      throw new Unreadable(
          "the last row is not whole; the file is cut off"
              + (lines.endsInBreak() ? "" : ", or lacks its last line break"));
    }
    layout.checkSummary(totals);
    return new Summary(totals, layout.fees(), layout.listsPayments(), layout.listsRefunds());
  }

  /** Besides what the layout sees, a file may stop in the very cell that makes no sense. */
  private boolean isCut(Layout layout, List<String> last, int width, @Nullable OddRow fault) {
    boolean finished = lines.endsInBreak();
    return layout.isCut(last, fault != null && last.size() < width, finished)
        || (fault != null && !finished && fault.blames(Cells.clean(last.get(last.size() - 1))));
  }

  private @Nullable String nextLine() throws IOException {
    line = lines.number() + 1;
    if (line > MAX_LINES) {
      throw new Unreadable("the file is over the limit of " + MAX_LINES + " lines");
    }
    return lines.next();
  }

  /** The first line that names the order column, which also shows the separator. */
  private Table findHeader() throws IOException {
    Character configured = config.notation().separator();
    List<Cells> candidates =
        (configured == null ? List.of(',', ';', '\t', '|') : List.of(configured))
            .stream().map(Cells::new).toList();
    Unreadable fault = null;
    long faultLine = 1;
    for (String text = nextLine(); text != null && line <= MAX_TITLE_LINES; text = nextLine()) {
      Matcher declared = DECLARED_SEPARATOR.matcher(text);
      if (line == 1 && configured == null && declared.matches()) {
        candidates = new ArrayList<>(candidates);
        candidates.add(0, new Cells(declared.group(1).charAt(0)));
      }
      boolean isGarbled = Lines.isGarbled(text) || text.indexOf('\0') >= 0;
      for (Cells cells : candidates) {
        List<String> names = cells.asCsv(text);
        OpenQuote wrapped = new OpenQuote(cells, text);
        Header header = new Header(names != null ? names : wrapped.heading(lines));
        if (header.width() > 1 && header.has(config.dialect().orderColumn())) {
          try {
            Table table = new Table(header, cells, layoutOf(header, cells));
            lines.skip(wrapped.length());
            return table;
          } catch (Unreadable e) {
            fault = isGarbled ? wrongCharset() : e;
            faultLine = line;
            // Two cells may be a title's, such as "Reference,2026/354".
            if (header.width() > 2) {
              throw fault;
            }
          }
        }
      }
      if (fault == null && isGarbled) {
        fault = wrongCharset();
        faultLine = line;
      }
    }
    line = faultLine;
    throw fault != null
        ? fault
        : new Unreadable(
            "no header with the column %s follows; check statement.format, and that the charset is %s"
                .formatted(config.dialect().orderColumn(), lines.charsetName()));
  }

  private Unreadable wrongCharset() {
    return new Unreadable(
        "this is not %s text; name the file's encoding in the upload, or with --charset or statement.charset"
            .formatted(lines.charsetName()));
  }

  private Layout layoutOf(Header header, Cells cells) {
    Amounts amounts = new Amounts(config.notation(), cells.separator());
    Times times = new Times(config.timeZone(), config.notation().dateOrder());
    return config.dialect().layout().of(header, amounts, times);
  }
}
