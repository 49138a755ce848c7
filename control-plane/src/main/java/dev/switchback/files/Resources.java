package dev.switchback.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The text files that travel inside the jar. */
public final class Resources {
  private Resources() {}

  public static String text(String path) {
    return text(Resources.class, path);
  }

  /** From the jar that holds {@code owner}, which the product's class loader may not see. */
  public static String text(Class<?> owner, String path) {
    try (InputStream in = find(owner, path).openStream()) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Every file below a folder, relative to it, sorted. */
  public static synchronized List<String> list(String folder) {
    try {
      URI uri = find(Resources.class, folder).toURI();
      try (FileSystem unused =
              uri.getScheme().equals("jar") ? FileSystems.newFileSystem(uri, Map.of()) : null;
          Stream<Path> files = Files.walk(Path.of(uri))) {
        return files
            .filter(Files::isRegularFile)
            .map(file -> Path.of(uri).relativize(file).toString())
            .sorted()
            .toList();
      }
    } catch (IOException | URISyntaxException e) {
      throw new IllegalStateException("cannot list " + folder, e);
    }
  }

  private static URL find(Class<?> owner, String path) {
    return Objects.requireNonNull(owner.getResource("/" + path), path);
  }
}
