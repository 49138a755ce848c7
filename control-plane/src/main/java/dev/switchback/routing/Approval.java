package dev.switchback.routing;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What has been learned of a route with {@code prefer: approval}, and the shares that follow.
 *
 * @param channels those that have had attempts, over all segments
 * @param shares of the payments whose segment is not learned apart
 * @param segments those that are learned apart, the busiest first
 */
public record Approval(
    List<String> segmentBy,
    Map<String, Rate> channels,
    Map<String, Double> shares,
    List<Segment> segments) {

  /**
   * One channel's.
   *
   * @param rate from 0 to 1; absent when it is not known how most of the attempts ended
   * @param samples the first attempts that it rests on
   * @param behind the channels that are shown to approve more
   */
  public record Rate(@Nullable Double rate, long samples, List<String> behind) {
    public Rate {
      behind = requireNonNullElse(behind, List.of());
    }
  }

  /**
   * Payments with the same values in the fields of {@code segment_by}.
   *
   * @param traffic its part of the route's latest payments, from 0 to 1
   */
  public record Segment(
      String value, double traffic, Map<String, Rate> channels, Map<String, Double> shares) {
    public Segment {
      channels = requireNonNullElse(channels, Map.of());
    }
  }

  public Approval {
    segmentBy = requireNonNullElse(segmentBy, List.of());
    channels = requireNonNullElse(channels, Map.of());
    segments = requireNonNullElse(segments, List.of());
  }
}
