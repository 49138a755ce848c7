package dev.switchback.reconcile.statement;

/** What is wrong with the line being read. The reader adds the file and the line's number. */
final class Unreadable extends RuntimeException {
  private static final int MAX_QUOTED = 40;

  Unreadable(String cause) {
    super(cause);
  }

  static String quoted(String cell) {
    String shown = cell.length() > MAX_QUOTED ? cell.substring(0, MAX_QUOTED) + "…" : cell;
    return "'" + shown.replaceAll("\\p{Cc}", "?") + "'";
  }
}
