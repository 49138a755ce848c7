package dev.switchback.config;

import dev.switchback.files.FileProblems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in {@code ${ENV}} and {@code ${file:PATH}}, once: what they bring in stays text. */
record Placeholders(Path configFile, Map<String, String> environment) {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\$\\{|\\$\\{([^}]*)(}?)");
  private static final String FILE = "file:";

  String expand(String text) {
    return PLACEHOLDER.matcher(text).replaceAll(found -> Matcher.quoteReplacement(valueOf(found)));
  }

  private String valueOf(MatchResult found) {
    String name = found.group(1);
    if (name == null) {
      return "${";
    }
    if (found.group(2).isEmpty()) {
      throw new IllegalArgumentException("`${` is never closed; write `$${` for the text itself");
    }
    if (name.startsWith(FILE)) {
      return contentOf(configFile.resolveSibling(name.substring(FILE.length())));
    }
    String value = environment.get(name);
    if (value == null) {
      throw new IllegalArgumentException("the environment variable " + name + " is not set");
    }
    return value;
  }

  private static String contentOf(Path file) {
    try {
      // An editor's byte order mark and final line break are no part of a secret.
      return Files.readString(file).replaceFirst("^\uFEFF", "").strip();
    } catch (IOException e) {
      throw new IllegalArgumentException(file + " " + FileProblems.describe(e), e);
    }
  }
}
