package dev.switchback.bench;

import dev.switchback.harness.Unchecked;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Writes results as Markdown, as they come. */
public final class Report {
  private final PrintStream out;
  private final Path folder;
  private boolean amongFigures;
  private int missed;

  Report(PrintStream out, Path folder) {
    this.out = out;
    this.folder = folder;
  }

  public void section(String title, String method) {
    note("## " + title);
    note(method);
  }

  public void note(String text) {
    amongFigures = false;
    out.println();
    out.println(text);
  }

  public void figure(String name, String value) {
    figureRow(List.of(name, value, "", ""));
  }

  public void figure(String name, String value, Target.Verdict verdict) {
    missed += verdict.met() ? 0 : 1;
    figureRow(List.of(name, value, verdict.target(), verdict.toString()));
  }

  private void figureRow(List<String> cells) {
    if (!amongFigures) {
      table(List.of("Figure", "Measured", "Target", "Result"), List.of());
      amongFigures = true;
    }
    out.println(row(cells));
  }

  public void table(List<String> header, List<List<String>> rows) {
    note(row(header));
    out.println("|" + "---|".repeat(header.size()));
    rows.forEach(cells -> out.println(row(cells)));
  }

  private static String row(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |";
  }

  public void file(String name, String text) {
    Path file = folder.resolve(name);
    Unchecked.run(() -> Files.createDirectories(folder));
    Unchecked.run(() -> Files.writeString(file, text));
    System.err.println("wrote " + file.toAbsolutePath());
  }

  int missed() {
    return missed;
  }
}
