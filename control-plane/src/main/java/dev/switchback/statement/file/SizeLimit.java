package dev.switchback.statement.file;

import dev.switchback.statement.Unreadable;
import java.io.IOException;
import java.io.InputStream;

/** Counts unpacked bytes, and refuses the statement as soon as they pass {@code max_size}. */
final class SizeLimit {
  private final long maxSize;
  private final byte[] buffer = new byte[64 * 1024];
  private long size;

  SizeLimit(long maxSize) {
    this.maxSize = maxSize;
  }

  /** Returns the count so far. */
  long add(long bytes) {
    requireRoomFor(bytes);
    size += bytes;
    return size;
  }

  /** Reads to the end, and returns the count so far. */
  long addAll(InputStream in) throws IOException {
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      add(count);
    }
    return size;
  }

  void requireRoomFor(long bytes) {
    if (bytes > maxSize - size) {
      throw new Unreadable(
          "its unpacked size is over the limit of " + maxSize + " bytes (statement.max_size)");
    }
  }
}
