package dev.switchback.statement.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Builds a workbook from XML, so that a test can spell what any writer might. */
final class Xlsx {
  private static final String LINK =
      "<Relationship Id='%s' Type='http://schemas.example/relationships/%s' Target='%s'/>";

  private final Map<String, String> parts = new LinkedHashMap<>();
  private final StringBuilder sheets = new StringBuilder();
  private final StringBuilder links = new StringBuilder();
  private String settings = "";

  static String text(String value) {
    return "<c t='inlineStr'><is><t>" + value + "</t></is></c>";
  }

  static String number(String value) {
    return "<c><v>" + value + "</v></c>";
  }

  static String row(String... cells) {
    return "<row>" + String.join("", cells) + "</row>";
  }

  Xlsx sheet(String name, String rows) {
    return sheet(name, "visible", rows);
  }

  Xlsx sheet(String name, String state, String rows) {
    String id = "sheet" + parts.size();
    sheets.append("<sheet name='%s' state='%s' r:id='%s'/>".formatted(name, state, id));
    return part(id, "worksheet", "<worksheet><sheetData>" + rows + "</sheetData></worksheet>");
  }

  Xlsx part(String id, String type, String xml) {
    links.append(LINK.formatted(id, type, id + ".xml"));
    parts.put("xl/" + id + ".xml", xml);
    return this;
  }

  Xlsx settings(String xml) {
    settings = xml;
    return this;
  }

  byte[] bytes() throws IOException {
    Map<String, byte[]> files = new LinkedHashMap<>();
    parts.put("[Content_Types].xml", "<Types/>");
    parts.put(
        "_rels/.rels", "<R>" + LINK.formatted("1", "officeDocument", "/xl/workbook.xml") + "</R>");
    parts.put("xl/_rels/workbook.xml.rels", "<R>" + links + "</R>");
    parts.put(
        "xl/workbook.xml",
        "<x:workbook xmlns:x='urn:x' xmlns:r='urn:r'>%s<sheets>%s</sheets></x:workbook>"
            .formatted(settings, sheets));
    parts.forEach((name, xml) -> files.put(name, xml.getBytes(UTF_8)));
    return zip(files);
  }

  static byte[] zip(Map<String, byte[]> files) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (var file : files.entrySet()) {
        zip.putNextEntry(new ZipEntry(file.getKey()));
        zip.write(file.getValue());
      }
    }
    return bytes.toByteArray();
  }
}
