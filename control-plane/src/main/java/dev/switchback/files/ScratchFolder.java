package dev.switchback.files;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** A private temporary folder that goes, with all in it, when it is closed. */
public record ScratchFolder(Path path) implements Closeable {
  public static ScratchFolder create(String prefix) throws IOException {
    return new ScratchFolder(Files.createTempDirectory(prefix));
  }

  @Override
  public void close() throws IOException {
    PathUtils.deleteDirectory(path);
  }
}
