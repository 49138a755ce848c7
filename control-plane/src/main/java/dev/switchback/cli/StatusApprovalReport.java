package dev.switchback.cli;

import dev.switchback.routing.Approval;
import dev.switchback.routing.ChannelStatus;
import dev.switchback.routing.RouteStatus;
import dev.switchback.routing.Status;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import picocli.CommandLine.Help.Ansi;

/** What a route with {@code prefer: approval} has learned, and the shares that follow. */
record StatusApprovalReport(Status status, RouteStatus route, PrintWriter out, Ansi ansi) {
  private static final int MOST_SEGMENTS = 10;
  private static final int CHANNELS_ACROSS = 4;
  private static final int LONGEST_SEGMENT = 24;
  private static final Approval.Rate UNTRIED = new Approval.Rate(null, 0, List.of());

  void print() {
    Approval approval = route.approval();
    if (approval == null) {
      return;
    }
    out.println();
    if (approval.channels().isEmpty()) {
      heading("nothing is learned of approval yet, so the shares follow the weights");
      return;
    }
    heading("approval over all its payments");
    printChannels(approval);
    if (!approval.segments().isEmpty()) {
      printSegments(approval);
    } else if (!approval.segmentBy().isEmpty()) {
      line("No value of " + fields(approval) + " is learned apart yet.");
    }
  }

  private void printChannels(Approval approval) {
    Table table = new Table("CHANNEL", "APPROVED", "SAMPLES", "SHARE", "NOTE");
    for (String channel : route.channels()) {
      Approval.Rate rate = approval.channels().getOrDefault(channel, UNTRIED);
      table.row(
          channel,
          ApprovalText.rate(rate.rate(), rate.samples()),
          rate.samples(),
          share(channel, route.shares()),
          note(channel, rate));
    }
    table.print(out, ansi);
  }

  private String note(String channel, Approval.Rate rate) {
    StringJoiner note = new StringJoiner("; ").setEmptyValue("-");
    if (rate.rate() == null && rate.samples() > 0) {
      note.add("it is not known how most attempts ended");
    }
    if (!rate.behind().isEmpty()) {
      note.add("behind " + String.join(", ", rate.behind()));
    }
    ChannelStatus.Overridden weight = status.channel(channel).weightOverride();
    if (weight != null) {
      note.add("the weight set by " + weight.by() + " overrides the learning");
    }
    return note.toString();
  }

  private void printSegments(Approval approval) {
    out.println();
    heading("by " + fields(approval) + ", as approved (samples) -> share");
    List<String> channels = route.channels();
    for (int from = 0; from < channels.size(); from += CHANNELS_ACROSS) {
      if (from > 0) {
        out.println();
      }
      int to = Math.min(channels.size(), from + CHANNELS_ACROSS);
      segments(approval, channels.subList(from, to)).print(out, ansi);
    }
    line("others: a rare or missing " + fields(approval) + " borrows the rates over all payments.");
    List<Approval.Segment> rest = approval.segments().stream().skip(MOST_SEGMENTS).toList();
    if (!rest.isEmpty()) {
      line(
          "Not shown: %d more, with %s of the traffic. `status --json` has all."
              .formatted(rest.size(), RoutingText.percent(traffic(rest))));
    }
  }

  private Table segments(Approval approval, List<String> channels) {
    List<String> headers = new ArrayList<>(List.of("SEGMENT", "TRAFFIC"));
    headers.addAll(channels);
    Table table = new Table(headers.toArray(String[]::new));
    for (Approval.Segment segment : approval.segments().stream().limit(MOST_SEGMENTS).toList()) {
      List<Object> cells =
          new ArrayList<>(List.of(name(segment), RoutingText.percent(segment.traffic())));
      channels.forEach(channel -> cells.add(cell(segment, channel)));
      table.row(cells.toArray());
    }
    double rest = Math.max(0, 1 - traffic(approval.segments()));
    List<Object> cells = new ArrayList<>(List.of("others", RoutingText.percent(rest)));
    channels.forEach(channel -> cells.add("-> " + share(channel, approval.shares())));
    return table.row(cells.toArray());
  }

  private Table.Cell cell(Approval.Segment segment, String channel) {
    Approval.Rate rate = segment.channels().getOrDefault(channel, UNTRIED);
    String text =
        ApprovalText.rate(rate.rate(), rate.samples())
            + (rate.samples() > 0 ? " (" + rate.samples() + ")" : "")
            + " -> "
            + share(channel, segment.shares());
    return new Table.Cell(text, rate.behind().isEmpty() ? "" : "yellow");
  }

  /** A long one loses its middle, since values of several fields often differ only at the end. */
  private static String name(Approval.Segment segment) {
    String name = ApprovalText.segment(segment.value());
    if (name.codePointCount(0, name.length()) <= LONGEST_SEGMENT) {
      return name;
    }
    int kept = (LONGEST_SEGMENT - "...".length()) / 2;
    return name.substring(0, name.offsetByCodePoints(0, kept))
        + "..."
        + name.substring(name.offsetByCodePoints(name.length(), -kept));
  }

  private String share(String channel, Map<String, Double> shares) {
    return route.serving().contains(channel) || route.lastResort().contains(channel)
        ? RoutingText.share(shares.getOrDefault(channel, 0.0))
        : "out";
  }

  private static double traffic(List<Approval.Segment> segments) {
    return segments.stream().mapToDouble(Approval.Segment::traffic).sum();
  }

  private static String fields(Approval approval) {
    return String.join("/", approval.segmentBy());
  }

  private void heading(String text) {
    line("route " + route.name() + ": " + text);
  }

  private void line(String text) {
    out.println(Table.plain(text));
  }
}
