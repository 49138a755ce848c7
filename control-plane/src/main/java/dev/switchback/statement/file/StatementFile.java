package dev.switchback.statement.file;

import dev.switchback.Refusal;
import dev.switchback.files.FileProblems;
import dev.switchback.statement.Lines;
import dev.switchback.statement.Oddity;
import dev.switchback.statement.Row;
import dev.switchback.statement.StatementConfig;
import dev.switchback.statement.StatementReader;
import dev.switchback.statement.Unreadable;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import org.apache.commons.io.function.IOSupplier;

/**
 * A statement's text, from a plain file or a workbook, which may be in a gzip or ZIP file. An
 * archive is unpacked once without being parsed, so a damaged or oversized one is refused before
 * any work is spent on its rows.
 */
public record StatementFile(InputStream content, long size, Closeable archive)
    implements Closeable {
  private static final int BUFFER_BYTES = 64 * 1024;

  /**
   * Gives its text to {@link StatementReader#read}.
   *
   * @param progress is told the share of the file that has been read
   */
  public static StatementReader.Summary read(
      Path path,
      String name,
      StatementConfig config,
      Consumer<Row> rows,
      Consumer<Oddity> oddities,
      DoubleConsumer progress) {
    try (StatementFile file = open(path, config)) {
      if (file.size == 0) {
        throw new Unreadable("it is empty");
      }
      Lines lines = new Lines(file.content, file.size, config.notation().charset(), progress);
      return StatementReader.read(lines, name, config, rows, oddities);
    } catch (Unreadable e) {
      throw new Refusal(name + ": " + e.getMessage(), e);
    } catch (ZipException | EOFException e) {
      throw new Refusal(name + ": the archive is damaged or cut off: " + e.getMessage(), e);
    } catch (IOException e) {
      throw new Refusal(name + " " + FileProblems.describe(e), e);
    }
  }

  private static StatementFile open(Path file, StatementConfig config) throws IOException {
    FileKind kind;
    try (InputStream in = Files.newInputStream(file)) {
      if (!Files.isRegularFile(file)) {
        throw new Unreadable("it is not a regular file");
      }
      kind = FileKind.of(in);
    }
    return switch (kind) {
      case GZIP -> gzip(file, config);
      case ZIP -> zip(file, config);
      case TEXT -> {
        long size = new SizeLimit(config.maxSize()).add(Files.size(file));
        yield new StatementFile(Files.newInputStream(file), size, () -> {});
      }
    };
  }

  private static StatementFile gzip(Path file, StatementConfig config) throws IOException {
    long size;
    try (InputStream packed = Files.newInputStream(file);
        InputStream in = new GZIPInputStream(packed, BUFFER_BYTES)) {
      size = new SizeLimit(config.maxSize()).addAll(in);
    }
    return unpacked(
        () -> new GZIPInputStream(Files.newInputStream(file), BUFFER_BYTES),
        size,
        () -> {},
        config);
  }

  private static StatementFile zip(Path file, StatementConfig config) throws IOException {
    Zip zip = Zip.open(file);
    try {
      if (Workbook.isIn(zip)) {
        try (zip) {
          return Workbook.read(zip, config);
        }
      }
      ZipEntry entry = zip.statement();
      long size = zip.check(entry, new SizeLimit(config.maxSize()));
      return unpacked(() -> zip.read(entry), size, zip, config);
    } catch (IOException | RuntimeException e) {
      zip.close();
      throw e;
    }
  }

  private static StatementFile unpacked(
      IOSupplier<InputStream> content, long size, Closeable archive, StatementConfig config)
      throws IOException {
    FileKind kind;
    try (InputStream in = content.get()) {
      kind = FileKind.of(in);
    }
    if (kind == FileKind.TEXT) {
      return new StatementFile(content.get(), size, archive);
    }
    try (archive;
        InputStream in = content.get()) {
      if (kind == FileKind.GZIP) {
        throw packedTwice();
      }
      return workbookFrom(in, config);
    }
  }

  /** A workbook's parts are read out of order, which needs a file. */
  private static StatementFile workbookFrom(InputStream in, StatementConfig config)
      throws IOException {
    Path copy = Files.createTempFile("switchback-", ".xlsx");
    try {
      try (OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      try (Zip zip = Zip.open(copy)) {
        if (!Workbook.isIn(zip)) {
          throw packedTwice();
        }
        return Workbook.read(zip, config);
      }
    } finally {
      Files.delete(copy);
    }
  }

  private static Unreadable packedTwice() {
    return new Unreadable("it is an archive inside an archive; unpack the outer one");
  }

  @Override
  public void close() throws IOException {
    try (archive) {
      content.close();
    }
  }
}
