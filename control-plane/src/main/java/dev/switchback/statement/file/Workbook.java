package dev.switchback.statement.file;

import static java.util.stream.Collectors.joining;

import dev.switchback.statement.Header;
import dev.switchback.statement.StatementConfig;
import dev.switchback.statement.StatementReader;
import dev.switchback.statement.Unreadable;
import dev.switchback.statement.file.WorkbookIndex.Sheet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.ZipEntry;
import javax.xml.stream.XMLStreamException;

/** Finds the statement in an .xlsx file, and gives it as the text that every format reads. */
record Workbook(Zip zip, SheetRows.Book book, StatementConfig config) {

  /** A sheet with the statement's header. */
  private record Table(Sheet sheet, int width, boolean hasRows) {}

  static boolean isIn(Zip zip) {
    if (zip.find("mimetype").isPresent() && zip.find("content.xml").isPresent()) {
      throw FileKind.unsupported("an OpenDocument file (.ods)");
    }
    return zip.find("[Content_Types].xml").isPresent();
  }

  static StatementFile read(Zip zip, StatementConfig config) throws IOException {
    SizeLimit limit = new SizeLimit(config.maxSize());
    for (ZipEntry part : zip.files().toList()) {
      zip.check(part, limit);
    }
    try (Spool text = new Spool();
        Spool ends = new Spool()) {
      WorkbookIndex index = WorkbookIndex.read(zip);
      char decimalMark = Objects.requireNonNullElse(config.notation().decimalMark(), '.');
      SheetRows.Book book =
          new SheetRows.Book(
              strings(zip, index, text, ends),
              formats(zip, index),
              new CellNumbers(index.from1904(), decimalMark),
              index.awaitsCalculation());
      return new Workbook(zip, book, config).statementIn(index.sheets());
    } catch (XMLStreamException | NumberFormatException e) {
      throw WorkbookXml.damaged(Unreadable.quoted(String.valueOf(e.getMessage())));
    }
  }

  private static SharedStrings strings(Zip zip, WorkbookIndex index, Spool text, Spool ends)
      throws IOException, XMLStreamException {
    // Writers of inline text may link to a table that they never wrote.
    Optional<String> name = index.part("sharedStrings").filter(part -> zip.find(part).isPresent());
    if (name.isEmpty()) {
      return SharedStrings.NONE;
    }
    try (WorkbookXml part = new WorkbookXml(zip, name.get())) {
      return SharedStrings.read(part, text, ends);
    }
  }

  private static List<CellFormat> formats(Zip zip, WorkbookIndex index)
      throws IOException, XMLStreamException {
    Optional<String> name = index.part("styles");
    if (name.isEmpty()) {
      return List.of();
    }
    try (WorkbookXml part = new WorkbookXml(zip, name.get())) {
      return CellFormat.readAll(part);
    }
  }

  private StatementFile statementIn(List<Sheet> sheets) throws IOException, XMLStreamException {
    List<Table> tables = new ArrayList<>();
    for (Sheet sheet : sheets) {
      tableIn(sheet).ifPresent(tables::add);
    }
    Table table = theOne(tables);
    try (SheetRows rows = rows(table.sheet)) {
      return SheetText.of(rows, table.width, config);
    }
  }

  private Optional<Table> tableIn(Sheet sheet) throws IOException, XMLStreamException {
    try (SheetRows rows = rows(sheet)) {
      for (List<String> cells = rows.next();
          cells != null && rows.number() <= StatementReader.MAX_TITLE_LINES;
          cells = rows.next()) {
        if (cells.size() > 1 && new Header(cells).has(config.dialect().orderColumn())) {
          return Optional.of(new Table(sheet, cells.size(), rows.next() != null));
        }
      }
      return Optional.empty();
    }
  }

  /** A second table may be the rest of the day, or a copy of the first. Only a person can tell. */
  private Table theOne(List<Table> tables) {
    String column = config.dialect().orderColumn();
    List<Table> filled = tables.stream().filter(Table::hasRows).toList();
    if (filled.size() > 1) {
      throw new Unreadable(
          "the sheets %s each have rows under the column %s; give a workbook with one such sheet"
              .formatted(
                  filled.stream().map(table -> table.sheet.toString()).collect(joining(", ")),
                  column));
    }
    if (tables.isEmpty()) {
      throw new Unreadable(
          "no sheet has a header with the column %s in its first %d rows; check statement.format and its columns"
              .formatted(column, StatementReader.MAX_TITLE_LINES));
    }
    List<Table> candidates = filled.isEmpty() ? tables : filled;
    return candidates.stream()
        .filter(table -> !table.sheet.hidden())
        .findFirst()
        .orElseThrow(
            () ->
                new Unreadable(
                    "the only statement is on the sheet %s; unhide it if it is the right one"
                        .formatted(candidates.get(0).sheet)));
  }

  private SheetRows rows(Sheet sheet) throws IOException, XMLStreamException {
    return new SheetRows(new WorkbookXml(zip, sheet.part()), book);
  }
}
