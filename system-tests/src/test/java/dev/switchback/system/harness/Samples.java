package dev.switchback.system.harness;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads Prometheus's text format. */
public final class Samples {
  private static final Pattern LABEL = Pattern.compile("\\w+=\"(?:[^\"\\\\]|\\\\.)*\"");

  private Samples() {}

  /** The sum of the samples that match {@code name{label="value"}}; NaN when none does. */
  public static double sum(String exposition, String selector) {
    return exposition
        .lines()
        .filter(line -> name(line).equals(name(selector)))
        .filter(line -> labels(line).containsAll(labels(selector)))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .reduce(Double::sum)
        .orElse(Double.NaN);
  }

  private static String name(String sample) {
    return sample.split("[{ ]", 2)[0];
  }

  private static List<String> labels(String sample) {
    return LABEL.matcher(sample).results().map(MatchResult::group).toList();
  }
}
