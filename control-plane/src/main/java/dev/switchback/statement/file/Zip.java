package dev.switchback.statement.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.statement.Unreadable;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A ZIP file: an archive that holds a statement, or a workbook. */
record Zip(ZipFile file) implements Closeable {
  /** Alipay's second file. Names are read byte by byte, since archivers disagree on a charset. */
  private static final List<String> SUMMARY_MARKS =
      Stream.of(Charset.forName("GBK"), UTF_8)
          .map(charset -> new String("汇总".getBytes(charset), ISO_8859_1))
          .toList();

  static Zip open(Path path) throws IOException {
    try {
      return new Zip(new ZipFile(path.toFile(), ISO_8859_1));
    } catch (ZipException e) {
      // Only its message tells a sound archive that the JDK cannot read from a damaged one.
      String cause = String.valueOf(e.getMessage());
      if (cause.contains("encrypted entry")) {
        throw new Unreadable("it is a ZIP with a password; unpack it with the password");
      }
      if (cause.contains("bad compression method")) {
        throw new Unreadable("it is a ZIP with a compression other than Deflate; unpack it");
      }
      throw e;
    }
  }

  /** Spreadsheets ignore case in their parts' names, and some writers use backslashes. */
  Optional<ZipEntry> find(String name) {
    return files()
        .filter(entry -> entry.getName().replace('\\', '/').equalsIgnoreCase(name))
        .findAny();
  }

  Stream<ZipEntry> files() {
    return file.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry.class::cast);
  }

  ZipEntry statement() {
    List<ZipEntry> statements = files().filter(entry -> !isAside(entry.getName())).toList();
    if (statements.size() != 1) {
      throw new Unreadable("the ZIP holds " + statements.size() + " statements instead of one");
    }
    return statements.get(0);
  }

  /** Excel keeps a lock file beside an open workbook, whose name begins with {@code ~$}. */
  private static boolean isAside(String path) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    return name.startsWith(".")
        || name.startsWith("~$")
        || name.contains("汇总")
        || SUMMARY_MARKS.stream().anyMatch(name::contains);
  }

  /** Unpacks the entry to see that it is whole, and returns the limit's count. */
  long check(ZipEntry entry, SizeLimit limit) throws IOException {
    limit.requireRoomFor(entry.getSize());
    try (CheckedInputStream in = new CheckedInputStream(read(entry), new CRC32())) {
      long size = limit.addAll(in);
      if (in.getChecksum().getValue() != entry.getCrc()) {
        throw new ZipException("wrong checksum");
      }
      return size;
    }
  }

  InputStream read(ZipEntry entry) throws IOException {
    return file.getInputStream(entry);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
