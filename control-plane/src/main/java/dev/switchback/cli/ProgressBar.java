package dev.switchback.cli;

import java.io.PrintWriter;

/** One line that fills up, and is wiped when the work ends. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 40;

  private final PrintWriter out;
  private final boolean onTerminal;
  private int shownPercent = -1;

  ProgressBar(PrintWriter out, boolean onTerminal) {
    this.out = out;
    this.onTerminal = onTerminal;
  }

  void show(double share) {
    int percent = (int) Math.min(share * 100, 100);
    if (onTerminal && percent != shownPercent) {
      shownPercent = percent;
      int filled = percent * WIDTH / 100;
      out.printf("\r[%s%s] %3d%%", "#".repeat(filled), " ".repeat(WIDTH - filled), percent).flush();
    }
  }

  @Override
  public void close() {
    if (shownPercent >= 0) {
      out.append("\r\033[K").flush();
    }
  }
}
