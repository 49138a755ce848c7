package dev.switchback.statement;

/** What is wrong with the line being read. The reader adds the file and the line's number. */
public final class Unreadable extends RuntimeException {
  private static final int MAX_QUOTED = 40;

  public Unreadable(String cause) {
    super(cause);
  }

  public static String quoted(String cell) {
    String shown = cell.length() > MAX_QUOTED ? cell.substring(0, MAX_QUOTED) + "…" : cell;
    return "'" + shown.replaceAll("\\p{Cc}", "?") + "'";
  }
}
