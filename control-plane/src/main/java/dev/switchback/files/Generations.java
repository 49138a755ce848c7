package dev.switchback.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** A bounded series of files or folders, each named {@code <stem>.<time>}. */
public record Generations(Path stem, int kept) {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'").withZone(ZoneOffset.UTC);

  /** Deletes the oldest where there is no room for one more, and returns that one's name. */
  public Path next() throws IOException {
    String names = Pattern.quote(stem.toAbsolutePath().toString()) + "\\.\\d{8}T[\\d.]{10}Z";
    try (Stream<Path> siblings = Files.list(stem.toAbsolutePath().getParent())) {
      for (Path old :
          siblings
              .filter(path -> path.toString().matches(names))
              .sorted(Comparator.reverseOrder())
              .skip(kept - 1)
              .toList()) {
        PathUtils.delete(old);
      }
    }
    return Path.of(stem + "." + TIME.format(Instant.now()));
  }
}
