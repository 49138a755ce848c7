package dev.switchback.statement;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** A statement's lines, numbered and bounded. A byte order mark overrides the charset. */
final class Lines {
  static final int MAX_LINE_BYTES = 64 * 1024;

  private final Charset charset;
  private final BufferedReader reader;
  private long number;

  Lines(StatementFile file, Charset usual, DoubleConsumer progress) throws IOException {
    InputStream in = new BufferedInputStream(file.content(), MAX_LINE_BYTES);
    in.mark(3);
    String start = HexFormat.of().formatHex(in.readNBytes(3));
    in.reset();
    charset = start.equals("efbbbf") ? UTF_8 : start.matches("(fffe|feff).*") ? UTF_16 : usual;
    reader = new BufferedReader(new InputStreamReader(watched(in, file.size(), progress), charset));
  }

  @Nullable String next() throws IOException {
    number++;
    String line = reader.readLine();
    if (line == null) {
      number--;
    }
    return line != null && line.startsWith("\uFEFF") ? line.substring(1) : line;
  }

  long number() {
    return number;
  }

  String charsetName() {
    return charset.name().equals("GB18030") ? "GBK" : charset.name();
  }

  /** Bytes that the charset does not have were replaced by this character. */
  static boolean isGarbled(String text) {
    return text.indexOf('\uFFFD') >= 0;
  }

  private static InputStream watched(InputStream source, long size, DoubleConsumer progress) {
    return new FilterInputStream(source) {
      private long position;
      private int sinceBreak;

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = super.read(bytes, offset, length);
        int end = offset + Math.max(count, 0);
        int lineStart = end;
        while (lineStart > offset && bytes[lineStart - 1] != '\n' && bytes[lineStart - 1] != '\r') {
          lineStart--;
        }
        sinceBreak = (lineStart > offset ? 0 : sinceBreak) + end - lineStart;
        if (sinceBreak > MAX_LINE_BYTES) {
          throw new Unreadable("the line is over the limit of " + MAX_LINE_BYTES + " bytes");
        }
        position += end - offset;
        progress.accept((double) position / Math.max(size, 1));
        return count;
      }
    };
  }
}
