package dev.switchback.payment;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What somebody meant by the text that they pasted. */
final class SearchTerm {
  private static final String BLANKS = "[\\s\\p{Z}\\p{Cf}]+";
  private static final Pattern AROUND = Pattern.compile("^" + BLANKS + "|" + BLANKS + "\\z");

  /** WeChat's statements put a backtick before a value, and spreadsheets an apostrophe. */
  private static final Pattern MARK = Pattern.compile("^[`']");

  private SearchTerm() {}

  /**
   * The most literal first, since a name may itself have such spaces or marks. Empty if the text is
   * blank.
   */
  static List<String> spellings(String pasted) {
    String trimmed = trim(pasted);
    if (trimmed.isEmpty()) {
      return List.of();
    }
    boolean canBeAName = pasted.chars().noneMatch(Character::isISOControl);
    return Stream.of(
            canBeAName ? pasted : trimmed, trimmed, trim(MARK.matcher(trimmed).replaceFirst("")))
        .filter(spelling -> !spelling.isEmpty())
        .distinct()
        .toList();
  }

  private static String trim(String text) {
    return AROUND.matcher(text).replaceAll("");
  }
}
