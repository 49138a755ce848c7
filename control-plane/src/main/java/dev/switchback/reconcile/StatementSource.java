package dev.switchback.reconcile;

import dev.switchback.Refusal;
import dev.switchback.config.StatementConfig;
import dev.switchback.files.FileProblems;
import dev.switchback.provider.Provider;
import dev.switchback.provider.ProviderException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a day's statement comes from. */
public final class StatementSource {
  private static final Duration DOWNLOAD_TIMEOUT = Duration.ofMinutes(10);

  sealed interface Fetched {}

  record Found(Statement statement) implements Fetched {}

  record NotReady(String reason) implements Fetched {}

  record NoTrades() implements Fetched {}

  private interface Fetch {
    Fetched from(StatementDay day, Path scratch) throws IOException;
  }

  private final Fetch fetch;

  private StatementSource(Fetch fetch) {
    this.fetch = fetch;
  }

  public static StatementSource file(Path file) {
    return new StatementSource((day, scratch) -> new Found(new Statement(file, file.toString())));
  }

  /** The channel's folder, or else its provider. */
  public static Optional<StatementSource> daily(
      StatementConfig config, @Nullable Provider provider) {
    Path folder = config.daily().folder();
    if (folder != null) {
      return Optional.of(new StatementSource((day, scratch) -> search(folder, day)));
    }
    return Optional.ofNullable(provider)
        .map(known -> new StatementSource((day, scratch) -> download(known, day, scratch)));
  }

  Fetched fetch(StatementDay day, Path scratch) throws IOException {
    return fetch.from(day, scratch);
  }

  private static Fetched search(Path folder, StatementDay day) {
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
      throw new Refusal(folder + " " + FileProblems.describe(e), e);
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

  private static Fetched download(Provider provider, StatementDay day, Path scratch) {
    Path file = scratch.resolve("statement");
    try {
      return switch (provider.fetchStatement(
          day.date(), file, day.config().maxSize(), DOWNLOAD_TIMEOUT)) {
        case SAVED -> new Found(new Statement(file, "the provider's statement"));
        case NOT_READY -> new NotReady("the provider has no statement yet");
        case NO_TRADES -> new NoTrades();
      };
    } catch (ProviderException e) {
      throw new Refusal("the download failed: " + e.getMessage(), e);
    }
  }
}
