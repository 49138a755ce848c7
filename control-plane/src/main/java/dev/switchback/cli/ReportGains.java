package dev.switchback.cli;

import dev.switchback.report.ApprovalGain;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Help.Ansi;

/** What a report estimates that {@code prefer: approval} gained. Nothing where no route has it. */
record ReportGains(PrintWriter out, Ansi ansi) {
  void print(List<ApprovalGain> gains, List<String> unshifted) {
    if (gains.isEmpty() && unshifted.isEmpty()) {
      return;
    }
    out.println();
    if (!gains.isEmpty()) {
      printTable(gains);
      out.println();
      out.println(
          "The gain is an estimate: how many more first attempts succeeded than would have by the"
              + " configured weights.");
      gains.forEach(this::printNotes);
    }
    unshifted.forEach(
        route ->
            note(route, "approval shifted no guarded payment, so there is no gain to estimate"));
  }

  private void printTable(List<ApprovalGain> gains) {
    Table table = new Table("ROUTE", "SHIFTED", "SUCCEEDED", "ESTIMATED GAIN", "95% RANGE");
    for (ApprovalGain one : gains) {
      Long gain = one.estimatedGain();
      Long margin = one.margin();
      String estimate = null;
      String range = null;
      if (gain != null && margin != null) {
        estimate = text("%+d (%+.1f points)", gain, 100.0 * gain / one.attempts());
        range = text("%+d to %+d", gain - margin, gain + margin);
      }
      table.row(one.route(), one.attempts(), one.succeeded(), estimate, range);
    }
    table.print(out, ansi);
  }

  private void printNotes(ApprovalGain one) {
    Long gain = one.estimatedGain();
    Long margin = one.margin();
    if (!one.configured()) {
      note(one.route(), "the id of a route that was removed, or whose match has changed");
    }
    if (gain == null || margin == null) {
      note(
          one.route(),
          "too few attempts on the channels that approve less for an estimate: " + one.explored());
    } else if (Math.abs(gain) <= margin) {
      note(one.route(), "the range includes 0, so the difference may be chance");
    }
  }

  private void note(String route, String text) {
    out.println(Table.plain(route + ": " + text));
  }

  private static String text(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
