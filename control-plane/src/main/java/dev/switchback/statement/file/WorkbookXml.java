package dev.switchback.statement.file;

import static javax.xml.stream.XMLStreamConstants.CDATA;
import static javax.xml.stream.XMLStreamConstants.CHARACTERS;
import static javax.xml.stream.XMLStreamConstants.DTD;
import static javax.xml.stream.XMLStreamConstants.END_ELEMENT;
import static javax.xml.stream.XMLStreamConstants.START_ELEMENT;

import dev.switchback.statement.Lines;
import dev.switchback.statement.Unreadable;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** One XML file of a workbook, read as a stream. Names are without their namespaces. */
final class WorkbookXml implements Closeable {
  private static final XMLInputFactory XML = XMLInputFactory.newFactory();
  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

  static {
    XML.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    XML.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    XML.setProperty("com.ctc.wstx.lazyParsing", false);
    XML.setProperty("com.ctc.wstx.maxTextLength", 1 << 20);
  }

  private final InputStream in;
  private final XMLStreamReader xml;
  private int depth;

  WorkbookXml(Zip zip, String name) throws IOException, XMLStreamException {
    ZipEntry entry =
        zip.find(name).orElseThrow(() -> damaged("it lacks " + Unreadable.quoted(name)));
    in = zip.read(entry);
    xml = XML.createXMLStreamReader(in);
  }

  static Unreadable damaged(String cause) {
    return new Unreadable("the workbook is damaged: " + cause);
  }

  /** Moves to the next element of this name, wherever it is. False at the end. */
  boolean seek(String name) throws XMLStreamException {
    while (nextWithin(0)) {
      if (is(name)) {
        return true;
      }
    }
    return false;
  }

  /** Of the current element, for {@link #nextWithin}. */
  int depth() {
    return depth;
  }

  /** Moves to the next element inside the one at this depth. False once that has ended. */
  boolean nextWithin(int parent) throws XMLStreamException {
    while (depth >= parent && xml.hasNext()) {
      if (step() == START_ELEMENT) {
        return true;
      }
    }
    return false;
  }

  private int step() throws XMLStreamException {
    int event = xml.next();
    if (event == DTD) {
      throw damaged("it has a DTD, which no spreadsheet writes");
    }
    depth += event == START_ELEMENT ? 1 : event == END_ELEMENT ? -1 : 0;
    return event;
  }

  boolean is(String name) {
    return xml.getLocalName().equals(name);
  }

  /** Empty if it is absent. */
  String attribute(String name) {
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      if (xml.getAttributeLocalName(i).equals(name)) {
        return xml.getAttributeValue(i);
      }
    }
    return "";
  }

  boolean flag(String name) {
    return attribute(name).matches("1|true");
  }

  /** All the text in the current element, which this passes. */
  String text() throws XMLStreamException {
    String text = "";
    for (int element = depth; depth >= element; ) {
      int event = step();
      if (event == CHARACTERS || event == CDATA) {
        text = joined(text, xml.getText());
      }
    }
    return text;
  }

  /** A string of one or many runs, without its phonetic guide. */
  String richText() throws XMLStreamException {
    String text = "";
    for (int string = depth; nextWithin(string); ) {
      if (is("rPh")) {
        text();
      } else if (is("t")) {
        text = joined(text, text());
      }
    }
    return unescaped(text);
  }

  /** What XML cannot hold, such as a carriage return, is spelt {@code _x000D_}. */
  static String unescaped(String text) {
    return !text.contains("_x")
        ? text
        : ESCAPE
            .matcher(text)
            .replaceAll(
                code ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(code.group(1), 16))));
  }

  private static String joined(String text, String more) {
    if (text.length() + more.length() > Lines.MAX_LINE_BYTES) {
      throw new Unreadable("a cell is over the limit of " + Lines.MAX_LINE_BYTES + " characters");
    }
    return text.concat(more);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
