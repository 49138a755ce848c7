package dev.switchback.sandbox.keys;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;

/** Writes what a merchant would download from a provider's console. */
public final class KeyFiles {
  private KeyFiles() {}

  /** The file appears whole, and only its owner can read it. */
  public static void write(Path file, String text) {
    try {
      Path dir = Files.createDirectories(file.toAbsolutePath().resolve("..").normalize());
      Path draft = Files.createTempFile(dir, null, null);
      Files.writeString(draft, text);
      Files.move(draft, file, ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + file, e);
    }
  }

  static String pem(String label, byte[] der) {
    String lines = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(label, lines);
  }
}
