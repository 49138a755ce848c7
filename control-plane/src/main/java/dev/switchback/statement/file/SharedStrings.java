package dev.switchback.statement.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.statement.Unreadable;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.xml.stream.XMLStreamException;

/**
 * The table in which a workbook keeps its cells' text. It holds every order number, so it stays on
 * disk: the strings end to end, and where each one ends.
 */
record SharedStrings(ByteBuffer text, ByteBuffer ends) {
  static final SharedStrings NONE =
      new SharedStrings(ByteBuffer.allocate(0), ByteBuffer.allocate(0));

  /** It lasts as long as the spools. */
  static SharedStrings read(WorkbookXml part, Spool text, Spool ends)
      throws IOException, XMLStreamException {
    while (part.seek("si")) {
      text.out().write(part.richText().getBytes(UTF_8));
      ends.out().writeInt(text.out().size());
      // Both counts stop there.
      if (Math.max(text.out().size(), ends.out().size()) == Integer.MAX_VALUE) {
        throw new Unreadable("the workbook's text is over the limit of 2 GiB");
      }
    }
    return new SharedStrings(text.mapped(), ends.mapped());
  }

  String get(int index) {
    if (index < 0 || index >= ends.limit() / Integer.BYTES) {
      throw WorkbookXml.damaged("a cell refers to text that is not there");
    }
    int start = index == 0 ? 0 : ends.getInt((index - 1) * Integer.BYTES);
    byte[] bytes = new byte[ends.getInt(index * Integer.BYTES) - start];
    text.get(start, bytes);
    return new String(bytes, UTF_8);
  }
}
