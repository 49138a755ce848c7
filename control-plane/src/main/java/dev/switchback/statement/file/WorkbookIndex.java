package dev.switchback.statement.file;

import dev.switchback.statement.Unreadable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.io.FilenameUtils;

/** Which sheets a workbook has, where its parts are, and its settings. */
record WorkbookIndex(
    List<Sheet> sheets, Map<String, Link> links, boolean from1904, boolean awaitsCalculation) {
  private static final int MAX_SHEETS = 1000;

  record Sheet(String name, String part, boolean hidden) {
    @Override
    public String toString() {
      return Unreadable.quoted(name) + (hidden ? " (hidden)" : "");
    }
  }

  record Link(String type, String part) {}

  static WorkbookIndex read(Zip zip) throws IOException, XMLStreamException {
    String main =
        first(linksOf(zip, ""), "officeDocument")
            .orElseThrow(() -> WorkbookXml.damaged("it names no main part"));
    if (main.endsWith(".bin")) {
      throw FileKind.unsupported("a binary Excel workbook (.xlsb)");
    }
    List<Sheet> sheets = new ArrayList<>();
    boolean from1904 = false;
    boolean awaitsCalculation = false;
    try (WorkbookXml workbook = new WorkbookXml(zip, main)) {
      if (!workbook.nextWithin(0) || !workbook.is("workbook")) {
        throw new Unreadable("it is an Office document, but no workbook");
      }
      Map<String, Link> links = linksOf(zip, main);
      while (workbook.nextWithin(0)) {
        from1904 |= workbook.is("workbookPr") && workbook.flag("date1904");
        awaitsCalculation |= workbook.is("calcPr") && workbook.flag("fullCalcOnLoad");
        if (workbook.is("sheet")) {
          sheets.add(sheet(workbook, links));
          requireFew(sheets.size());
        }
      }
      return new WorkbookIndex(sheets, links, from1904, awaitsCalculation);
    }
  }

  Optional<String> part(String type) {
    return first(links, type);
  }

  private static Optional<String> first(Map<String, Link> links, String type) {
    return links.values().stream().filter(link -> link.type.equals(type)).map(Link::part).findAny();
  }

  private static Sheet sheet(WorkbookXml element, Map<String, Link> links) {
    String name = element.attribute("name");
    Link link = links.get(element.attribute("id"));
    if (link == null) {
      throw WorkbookXml.damaged("it lacks the sheet " + Unreadable.quoted(name));
    }
    return new Sheet(name, link.part, element.attribute("state").matches("hidden|veryHidden"));
  }

  /** By their ids. Only parts of this file are ever opened, wherever a link points. */
  private static Map<String, Link> linksOf(Zip zip, String part)
      throws IOException, XMLStreamException {
    String folder = FilenameUtils.getPath(part);
    Map<String, Link> links = new HashMap<>();
    try (WorkbookXml list =
        new WorkbookXml(zip, folder + "_rels/" + FilenameUtils.getName(part) + ".rels")) {
      while (list.seek("Relationship")) {
        String target = list.attribute("Target");
        String path = target.startsWith("/") ? target.substring(1) : folder + target;
        links.put(
            list.attribute("Id"),
            new Link(
                FilenameUtils.getName(list.attribute("Type")),
                String.valueOf(FilenameUtils.normalize(path, true))));
        requireFew(links.size());
      }
    }
    return links;
  }

  private static void requireFew(int count) {
    if (count > MAX_SHEETS) {
      throw new Unreadable("the workbook is over the limit of " + MAX_SHEETS + " sheets and parts");
    }
  }
}
