package dev.switchback.reconcile;

import dev.switchback.Refusal;
import dev.switchback.files.FileProblems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A folder into which a bank or a person drops each day's statement. */
record StatementFolder(Path folder) implements StatementSource {
  @Override
  public Fetched fetch(StatementDay day, Path scratch) {
    String pattern = day.config().daily().filePattern();
    String spellings =
        "(%s|%s)".formatted(day.date(), DateTimeFormatter.BASIC_ISO_DATE.format(day.date()));
    Pattern name =
        Pattern.compile(
            Pattern.quote(pattern)
                .replace("*", "\\E.*\\Q")
                .replace("{date}", "\\E" + spellings + "\\Q"),
            Pattern.CASE_INSENSITIVE);
    List<Path> files;
    try (Stream<Path> all = Files.list(folder)) {
      files = all.filter(file -> isStatement(file, name)).sorted().toList();
    } catch (IOException e) {
      throw FileProblems.refusal(folder, e);
    }
    if (files.size() > 1) {
      throw new Refusal("several files match statement.file_pattern: " + files);
    }
    return files.isEmpty()
        ? new NotReady(
            "%s has no file %s".formatted(folder, pattern.replace("{date}", day.date().toString())))
        : new Found(new Statement(files.get(0), files.get(0).toString()));
  }

  /** Uploads in progress and editors' lock files lie beside the statements. */
  private static boolean isStatement(Path file, Pattern pattern) {
    String name = file.getFileName().toString();
    return pattern.matcher(name).matches()
        && !name.matches("[.~].*|.*\\.(part|filepart|tmp|crdownload)")
        && Files.isRegularFile(file);
  }
}
