package dev.switchback.statement.file;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** A temporary file that is written and then read. It loses its name at once, so none is left. */
final class Spool implements Closeable {
  private final FileChannel channel;
  private final DataOutputStream out;

  Spool() throws IOException {
    channel =
        FileChannel.open(Files.createTempFile("switchback-", null), READ, WRITE, DELETE_ON_CLOSE);
    out =
        new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16));
  }

  DataOutputStream out() {
    return out;
  }

  long size() throws IOException {
    out.flush();
    return channel.size();
  }

  InputStream stream() throws IOException {
    out.flush();
    return Channels.newInputStream(channel.position(0));
  }

  /** Outside the heap. Not to be touched after {@link #close}. */
  ByteBuffer mapped() throws IOException {
    return channel.map(FileChannel.MapMode.READ_ONLY, 0, size());
  }

  /** A mapping lasts until it is collected, and would keep the disk's space for as long. */
  @Override
  public void close() throws IOException {
    try (channel) {
      if (channel.isOpen()) {
        channel.truncate(0);
      }
    }
  }
}
