package dev.switchback.drill;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Card payments by channel over time, with the faults in rows beneath, as SVG. */
final class TimelinePlot {
  private static final int LEFT = 80;
  private static final int WIDTH = 900;
  private static final int TOP = 40;
  private static final int HEIGHT = 220;
  private static final int ROW = 24;
  private static final int POINTS = 240;
  private static final String TROUBLE = "not concluded";
  private static final Map<String, String> COLOURS =
      Map.of(
          "wechat",
          "#1a9850",
          "alipay",
          "#2166ac",
          "bank",
          "#b8860b",
          "aggregator",
          "#7b3294",
          TROUBLE,
          "#d73027");

  private final StringBuilder svg = new StringBuilder();
  private final long lengthMs;

  private TimelinePlot(long lengthMs) {
    this.lengthMs = lengthMs;
  }

  static String of(Drill.Result result, Trace trace) {
    TimelinePlot plot = new TimelinePlot(result.plan().length().toMillis());
    Map<String, double[]> rates = new TreeMap<>();
    trace.arrivals.forEach(arrival -> plot.count(rates, arrival.channel(), arrival.atMs()));
    trace.requests.stream()
        .filter(one -> !one.concluded())
        .forEach(one -> plot.count(rates, TROUBLE, one.answeredMs()));
    plot.lines(rates);
    plot.faults(result.impacts());
    return "<svg viewBox='0 0 %d %d' role='img' aria-label='Timeline'>%s</svg>"
        .formatted(LEFT + WIDTH + 30, TOP + HEIGHT + 6 * ROW, plot.svg);
  }

  private void count(Map<String, double[]> rates, String series, long atMs) {
    if (atMs < lengthMs) {
      rates.computeIfAbsent(series, name -> new double[POINTS])[(int) (atMs * POINTS / lengthMs)] +=
          1000.0 * POINTS / lengthMs;
    }
  }

  private void lines(Map<String, double[]> rates) {
    double top = rates.values().stream().flatMapToDouble(Arrays::stream).max().orElse(1);
    for (int step = 0; step <= 4; step++) {
      int y = TOP + HEIGHT - HEIGHT * step / 4;
      add("<path d='M%d %dh%d' stroke='#8884'/>", LEFT, y, WIDTH);
      add("<text x='%d' y='%d' text-anchor='end'>%.0f/s</text>", LEFT - 8, y + 4, top * step / 4);
      add(
          "<text x='%d' y='%d' text-anchor='middle'>%d s</text>",
          LEFT + WIDTH * step / 4, TOP + HEIGHT + 18, lengthMs * step / 4000);
    }
    int legendX = LEFT;
    for (Map.Entry<String, double[]> series : rates.entrySet()) {
      String colour = COLOURS.getOrDefault(series.getKey(), "gray");
      add("<text x='%d' y='18' style='fill:%s'>● %s</text>", legendX, colour, series.getKey());
      legendX += 130;
      add("<polyline fill='none' stroke='%s' stroke-width='1.5' points='", colour);
      for (int point = 0; point < POINTS; point++) {
        add(
            "%.1f,%.1f ",
            LEFT + (point + 0.5) * WIDTH / POINTS,
            TOP + HEIGHT * (1 - series.getValue()[point] / top));
      }
      svg.append("'/>");
    }
  }

  private void faults(List<Impact> impacts) {
    int y = TOP + HEIGHT + ROW + 8;
    for (ScheduledFault.Track track : ScheduledFault.Track.values()) {
      add(
          "<text x='%d' y='%d' text-anchor='end'>%s</text>",
          LEFT - 8, y + 14, track.name().toLowerCase(Locale.ROOT));
      for (int index = 0; index < impacts.size(); index++) {
        ScheduledFault fault = impacts.get(index).fault();
        if (fault.kind().track == track) {
          long x = LEFT + fault.startMs() * WIDTH / lengthMs;
          add(
              "<rect x='%d' y='%d' width='%d' height='20' rx='3' fill='%s' opacity='.35'><title>%s</title></rect>",
              x,
              y,
              Math.max(3, fault.lengthMs() * WIDTH / lengthMs),
              COLOURS.getOrDefault(fault.target(), "gray"),
              fault.title());
          add("<text x='%d' y='%d'>%d</text>", x + 4, y + 14, index + 1);
        }
      }
      y += ROW;
    }
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values));
  }
}
