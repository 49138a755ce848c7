package dev.switchback.config;

/** One line of {@code switchback check}. */
public record Finding(Level level, String subject, String text) {
  public enum Level {
    OK,
    WARNING,
    FAILURE
  }

  public static Finding ok(String subject, String text) {
    return new Finding(Level.OK, subject, text);
  }

  public static Finding warning(String subject, String text) {
    return new Finding(Level.WARNING, subject, text);
  }

  public static Finding failure(String subject, String text) {
    return new Finding(Level.FAILURE, subject, text);
  }
}
