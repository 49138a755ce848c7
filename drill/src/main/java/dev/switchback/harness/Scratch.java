package dev.switchback.harness;

import dev.switchback.files.ScratchFolder;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary folder, deleted on close. */
public record Scratch(Path path) implements AutoCloseable {
  public static Scratch create() {
    return new Scratch(Unchecked.get(() -> Files.createTempDirectory("switchback-")));
  }

  @Override
  public void close() {
    Unchecked.run(new ScratchFolder(path)::close);
  }
}
