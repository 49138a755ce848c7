package dev.switchback.statement;

import java.io.BufferedReader;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** A statement's lines, numbered and bounded. A byte order mark overrides the charset. */
public final class Lines {
  public static final int MAX_LINE_BYTES = 64 * 1024;

  private final Charset charset;
  private final BufferedReader reader;
  private final List<String> ahead = new ArrayList<>();
  private int taken;
  private long number;
  private boolean endsInBreak;

  public Lines(InputStream content, long size, Charset usual, DoubleConsumer progress)
      throws IOException {
    BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(content)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    charset = in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : usual;
    reader =
        new BufferedReader(
            new InputStreamReader(watched(in, size, progress), charset) {
              @Override
              public int read(char[] text, int offset, int length) throws IOException {
                int count = super.read(text, offset, length);
                if (count > 0) {
                  endsInBreak = "\r\n".indexOf(text[offset + count - 1]) >= 0;
                }
                return count;
              }
            });
  }

  /** Once all are read: whether the last was finished, as that of a cut-off download is not. */
  boolean endsInBreak() {
    return endsInBreak;
  }

  @Nullable String next() throws IOException {
    String line = ahead.isEmpty() ? read() : ahead.get(taken++);
    if (taken > 0 && taken == ahead.size()) {
      ahead.clear();
      taken = 0;
    }
    number += line == null ? 0 : 1;
    return line;
  }

  /** The line that {@link #next} will give after so many others. */
  @Nullable String peek(int others) throws IOException {
    if (taken > ahead.size() / 2) {
      ahead.subList(0, taken).clear();
      taken = 0;
    }
    while (ahead.size() <= taken + others) {
      String line = read();
      if (line == null) {
        return null;
      }
      ahead.add(line);
    }
    return ahead.get(taken + others);
  }

  void skip(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      next();
    }
  }

  private @Nullable String read() throws IOException {
    String line = reader.readLine();
    // Files that were joined each bring their own mark.
    return line != null && line.startsWith("\uFEFF") ? line.substring(1) : line;
  }

  long number() {
    return number;
  }

  String charsetName() {
    return charset.name().equals("GB18030") ? "GBK" : charset.name();
  }

  /** Bytes that the charset does not have were replaced by this character. */
  public static boolean isGarbled(String text) {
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
