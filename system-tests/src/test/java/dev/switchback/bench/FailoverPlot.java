package dev.switchback.bench;

import dev.switchback.bench.Shoppers.Result;
import dev.switchback.bench.Wave.Trial;
import java.util.List;
import java.util.function.Predicate;

/** Draws where payments went while a channel hung, one panel for each proxy. */
final class FailoverPlot {
  private static final int BAR_MS = 100;
  private static final int BAR_WIDTH = 8;
  private static final int PIXELS_PER_PAYMENT = 3;
  private static final int LEFT = 30;

  private record Layer(String title, String colour, Predicate<Result> holds) {
    static Layer paidThrough(String channel, String colour) {
      return new Layer(channel, colour, result -> result.channel().equals(channel));
    }
  }

  private static final List<Layer> LAYERS =
      List.of(
          new Layer("timed out", "#d1242f", result -> result.channel().isEmpty()),
          Layer.paidThrough("wechat", "#2f6f9f"),
          Layer.paidThrough("alipay", "#8fb8d8"),
          Layer.paidThrough("bank", "#d0d7de"));

  private FailoverPlot() {}

  static String svg(Trial haproxy, Trial switchback) {
    return """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 780 380" font-family="sans-serif" font-size="13" fill="#1f2328">
        <title>Where payments went while one of three channels hung</title>
        <rect width="780" height="380" fill="#fff"/>
        %s%s%s</svg>
        """
        .formatted(panel("HAProxy", haproxy, 145), panel("Switchback", switchback, 310), legend());
  }

  private static String panel(String name, Trial trial, int floor) {
    int seconds = trial.traffic().healthySeconds() + trial.traffic().faultySeconds();
    int[] heights = new int[seconds * 1000 / BAR_MS];
    StringBuilder svg = new StringBuilder();
    for (Layer layer : LAYERS) {
      svg.append(bars(trial, layer, floor, heights));
    }
    svg.append(
        "<text x=\"%d\" y=\"%d\" font-weight=\"bold\">%s: %d payments lost, the last sent after %d ms</text>\n"
            .formatted(LEFT, floor - 122, name, trial.failed(), trial.lastFailureMs()));
    int fault = x(trial.traffic().faultAtMs());
    svg.append(
        "<path d=\"M%d %dv-114\" stroke=\"#1f2328\" stroke-dasharray=\"3\"/>\n"
            .formatted(fault, floor));
    svg.append("<text x=\"%d\" y=\"%d\">wechat hangs</text>\n".formatted(fault + 5, floor - 103));
    for (int second = 0; second <= seconds; second++) {
      svg.append(
          "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%d s</text>\n"
              .formatted(x(second * 1000L), floor + 16, second));
    }
    return svg.toString();
  }

  /** Stacks one layer on the bars drawn so far, and raises their heights. */
  private static String bars(Trial trial, Layer layer, int floor, int[] heights) {
    int[] counts = new int[heights.length];
    trial.results().stream()
        .filter(layer.holds())
        .forEach(result -> counts[Math.min(counts.length - 1, (int) (result.sentMs() / BAR_MS))]++);
    StringBuilder path = new StringBuilder();
    for (int bar = 0; bar < counts.length; bar++) {
      int height = counts[bar] * PIXELS_PER_PAYMENT;
      if (height > 0) {
        path.append(
            "M%d %dv-%dh%dv%dz"
                .formatted(
                    x((long) bar * BAR_MS), floor - heights[bar], height, BAR_WIDTH - 1, height));
      }
      heights[bar] += height;
    }
    return "<path fill=\"%s\" d=\"%s\"/>\n".formatted(layer.colour(), path);
  }

  private static String legend() {
    StringBuilder svg = new StringBuilder();
    int left = LEFT;
    for (Layer layer : LAYERS) {
      svg.append(
          "<rect x=\"%d\" y=\"349\" width=\"12\" height=\"12\" fill=\"%s\"/><text x=\"%d\" y=\"360\">%s</text>\n"
              .formatted(left, layer.colour(), left + 17, layer.title()));
      left += 95;
    }
    return svg
        + "<text x=\"750\" y=\"360\" text-anchor=\"end\">Each bar: the payments sent in %d ms</text>\n"
            .formatted(BAR_MS);
  }

  private static int x(long atMs) {
    return LEFT + (int) (atMs * BAR_WIDTH / BAR_MS);
  }
}
