package dev.switchback.cli;

import static java.util.stream.Collectors.joining;

import org.jspecify.annotations.Nullable;

/** How the routing commands write approval rates and segments. */
final class ApprovalText {
  private ApprovalText() {}

  static String rate(@Nullable Double rate, long samples) {
    if (rate != null) {
      return RoutingText.percent(rate);
    }
    return samples == 0 ? "no data" : "unknown";
  }

  /** A client chose the value. In quotes, it cannot pass for a label of ours. */
  static String segment(String value) {
    return value.codePoints().mapToObj(ApprovalText::escaped).collect(joining("", "\"", "\""));
  }

  private static String escaped(int character) {
    String text = Character.toString(character);
    if (character == '"' || character == '\\') {
      return "\\" + text;
    }
    return text.matches("[\\p{C}\\p{Zl}\\p{Zp}]") || isRightToLeft(character)
        ? "\\u{%X}".formatted(character)
        : text;
  }

  /** Some terminals would reverse the columns of figures that follow such a letter. */
  private static boolean isRightToLeft(int character) {
    byte direction = Character.getDirectionality(character);
    return direction == Character.DIRECTIONALITY_RIGHT_TO_LEFT
        || direction == Character.DIRECTIONALITY_RIGHT_TO_LEFT_ARABIC
        || direction == Character.DIRECTIONALITY_ARABIC_NUMBER;
  }
}
