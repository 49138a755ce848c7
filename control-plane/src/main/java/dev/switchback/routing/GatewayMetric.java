package dev.switchback.routing;

import java.util.List;
import java.util.Map;

/** One family of metrics, as one gateway last reported it. */
public record GatewayMetric(
    String gateway, String name, String type, String help, List<Sample> samples) {

  public record Sample(String name, Map<String, String> labels, double value) {}
}
