package dev.switchback.drill;

import dev.switchback.files.Resources;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A drill's result as one page that needs nothing else. */
final class HtmlReport {
  private static final int MOST_CASES = 10;

  private HtmlReport() {}

  static String of(Drill.Result result, Trace trace) {
    StringBuilder checks = new StringBuilder();
    for (Audit.Check check : result.checks()) {
      List<String> cases = check.cases();
      String verdict = cases.isEmpty() ? "kept" : cases.size() + " " + check.breach();
      checks.append(
          row(
              cases.isEmpty() ? "kept" : "broken",
              check.promise(),
              verdict,
              String.join("\n", cases.subList(0, Math.min(cases.size(), MOST_CASES)))));
    }
    StringBuilder faults = new StringBuilder();
    int number = 0;
    for (Impact impact : result.impacts()) {
      ScheduledFault fault = impact.fault();
      faults.append(
          row(
              "",
              ++number,
              seconds(fault.startMs()),
              seconds(fault.lengthMs()),
              fault.title(),
              impact.reaction(),
              impact.affected()));
    }
    return Resources.text(HtmlReport.class, "drill/report.html")
        .replace("{{verdict}}", result.passed() ? "every promise kept" : "promises broken")
        .replace(
            "{{summary}}",
            result.summary() + (result.plan().observe() ? " The guard only observed." : ""))
        .replace("{{plot}}", TimelinePlot.of(result, trace))
        .replace("{{faults}}", faults)
        .replace("{{checks}}", checks);
  }

  private static String seconds(long millis) {
    return String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
  }

  private static String row(String style, Object... cells) {
    return Stream.of(cells)
        .map(cell -> "<td>" + cell.toString().replace("&", "&amp;").replace("<", "&lt;") + "</td>")
        .collect(Collectors.joining("", "<tr class='" + style + "'>", "</tr>\n"));
  }
}
