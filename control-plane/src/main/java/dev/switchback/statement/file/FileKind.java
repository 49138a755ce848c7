package dev.switchback.statement.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.switchback.statement.Unreadable;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** What a file is by its first bytes, whatever its name says. */
enum FileKind {
  TEXT,
  GZIP,
  ZIP;

  private static final int HEAD_BYTES = 512;
  private static final Pattern MARKUP =
      Pattern.compile(
          "(?i)[^!-~]*(<(\\?xml|!doctype|!--|(html|head|meta|style|body|div|table|workbook)[\\s>])"
              + "|mime-version:)");

  /** An OLE file lists its streams in entries of this size, each beginning with the name. */
  private static final int OLE_ENTRY_BYTES = 128;

  private static final int OLE_MAX_ENTRIES = 1 << 21;
  private static final byte[] ENCRYPTED = "EncryptedPackage\0".getBytes(UTF_16LE);

  /** Refuses by name what is often handed out as a statement, and cannot be read. */
  static FileKind of(InputStream in) throws IOException {
    byte[] head = in.readNBytes(HEAD_BYTES);
    String magic = HexFormat.of().formatHex(head, 0, Math.min(head.length, 6));
    if (magic.startsWith("1f8b")) {
      return GZIP;
    }
    if (magic.startsWith("504b0304")) {
      return ZIP;
    }
    if (magic.startsWith("d0cf11e0")) {
      throw holdsEncryptedPackage(new BufferedInputStream(in))
          ? new Unreadable("it is a workbook with a password; save it without one")
          : unsupported("an old Excel workbook (.xls)");
    }
    if (magic.equals("377abcaf271c") || magic.equals("526172211a07")) {
      throw new Unreadable("it is a 7z or RAR archive; unpack it");
    }
    // Without its zeros, UTF-16 reads as ASCII.
    String text = new String(head, ISO_8859_1).replace("\0", "");
    if (text.startsWith("%PDF-")) {
      throw new Unreadable("it is a PDF; download the statement as CSV or .xlsx");
    }
    if (MARKUP.matcher(text).lookingAt()) {
      throw new Unreadable(
          "it is HTML or XML, whatever its name; if it opens as a table, save it as CSV or .xlsx");
    }
    return TEXT;
  }

  static Unreadable unsupported(String what) {
    return new Unreadable("it is " + what + "; save it as .xlsx or CSV");
  }

  private static boolean holdsEncryptedPackage(InputStream ole) throws IOException {
    byte[] entry = new byte[OLE_ENTRY_BYTES];
    for (int i = 0; i < OLE_MAX_ENTRIES && ole.readNBytes(entry, 0, entry.length) > 0; i++) {
      if (Arrays.equals(entry, 0, ENCRYPTED.length, ENCRYPTED, 0, ENCRYPTED.length)) {
        return true;
      }
    }
    return false;
  }
}
