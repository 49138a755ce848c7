package dev.switchback.files;

import dev.switchback.Refusal;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.function.Supplier;

/** Small files that only their owner can read, and that no reader ever sees half written. */
public final class PrivateFiles {
  private PrivateFiles() {}

  public static String read(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      throw refusal(file, e);
    }
  }

  public static void write(Path file, String text) {
    try {
      Files.move(draft(file, text), file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw refusal(file, e);
    }
  }

  /** Processes that race to create the file all read the winner's text. */
  public static String readOrCreate(Path file, Supplier<String> text) {
    if (!Files.exists(file)) {
      try {
        Path draft = draft(file, text.get());
        try {
          Files.createLink(file, draft);
        } catch (FileAlreadyExistsException lostTheRace) {
          return read(file);
        } finally {
          Files.delete(draft);
        }
      } catch (IOException e) {
        throw refusal(file, e);
      }
    }
    return read(file);
  }

  private static Path draft(Path file, String text) throws IOException {
    Path folder =
        Files.createDirectories(Objects.requireNonNull(file.toAbsolutePath().getParent()));
    Path draft = Files.createTempFile(folder, ".draft", null);
    try {
      return Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.DSYNC);
    } catch (IOException e) {
      Files.delete(draft);
      throw e;
    }
  }

  private static Refusal refusal(Path file, IOException cause) {
    return new Refusal(file + " " + FileProblems.describe(cause), cause);
  }
}
