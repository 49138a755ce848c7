package dev.switchback.tally;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one gateway counted of one thing in one second.
 *
 * @param sender names the gateway until it restarts
 * @param serial rises with each of the sender's counts
 * @param counted text, since a newer gateway may count what this daemon does not know
 * @param currency empty if there is no amount
 */
record Count(
    String sender,
    long serial,
    long second,
    String channel,
    String counted,
    String currency,
    long times,
    long amount) {
  static final String NO_NAMED_CURRENCY = "XXX";

  private static final Pattern LINE =
      Pattern.compile(
          "(\\w+) (\\d{1,15}) (\\d{1,12}) (\\S+) (\\w+) (\\w*) (\\d{1,15}) (\\d{1,18})");

  /** Reads a line of {@code redis/tally/add.lua}. */
  static Optional<Count> parse(String line) {
    Matcher words = LINE.matcher(line);
    if (!words.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new Count(
            words.group(1),
            Long.parseLong(words.group(2)),
            Long.parseLong(words.group(3)),
            words.group(4),
            words.group(5),
            words.group(6),
            Long.parseLong(words.group(7)),
            Long.parseLong(words.group(8))));
  }
}
