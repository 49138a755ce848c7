package dev.switchback.approval.learner;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the routing table says of one route. {@code routing/shares.lua} makes the shares from it,
 * with the channels' health. Nothing empty is written, because Lua cannot tell an empty list from
 * an empty object.
 *
 * @param declining the channels that approve almost nothing
 * @param channels over all segments; also for payments whose segment is not listed
 * @param segments those that are learned apart, the busiest first
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Lesson(List<String> declining, Map<String, Rate> channels, List<Apart> segments) {
  public static final Lesson NONE = new Lesson(List.of(), Map.of(), List.of());

  /**
   * One channel's.
   *
   * @param rate absent when more attempts are untold than approved
   * @param behind the channels that are shown to approve more
   */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public record Rate(@Nullable Double rate, long samples, List<String> behind) {
    static Rate of(Evidence rate, double samples, List<String> behind) {
      boolean isKnown = rate.most() - rate.least() <= rate.least();
      return new Rate(isKnown ? rounded(rate.least()) : null, Math.round(samples), behind);
    }
  }

  /**
   * A segment that is learned apart.
   *
   * @param traffic its part of the route's latest first attempts
   */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public record Apart(String value, double traffic, Map<String, Rate> channels) {}

  public Lesson withDeclining(List<String> channelNames) {
    return new Lesson(channelNames, channels, segments);
  }

  /**
   * Those that several channels have tried and none approves, while other payments are approved.
   * The shares may leave a channel with little else, which is no fault of its own.
   */
  public Set<String> hopelessSegments() {
    if (!someApproves(channels)
        && segments.stream().noneMatch(apart -> someApproves(apart.channels()))) {
      return Set.of();
    }
    return segments.stream()
        .filter(apart -> proven(apart.channels()).count() > 1 && !someApproves(apart.channels()))
        .map(Apart::value)
        .collect(Collectors.toSet());
  }

  private static boolean someApproves(Map<String, Rate> rates) {
    return proven(rates).anyMatch(rate -> rate >= Declines.PEER_APPROVES);
  }

  private static Stream<Double> proven(Map<String, Rate> rates) {
    return rates.values().stream()
        .filter(rate -> rate.samples() >= Declines.ENOUGH_ATTEMPTS)
        .flatMap(rate -> Stream.ofNullable(rate.rate()));
  }

  /** All that routing and paging go by, without the figures that change with every payment. */
  public Object conclusions() {
    Map<String, Object> bySegment = new TreeMap<>();
    segments.forEach(segment -> bySegment.put(segment.value(), behind(segment.channels())));
    return List.of(declining, behind(channels), bySegment);
  }

  private static Map<String, List<String>> behind(Map<String, Rate> rates) {
    Map<String, List<String>> behind = new TreeMap<>();
    rates.forEach((channel, rate) -> behind.put(channel, rate.behind()));
    return behind;
  }

  static double rounded(double fraction) {
    return Math.round(fraction * 10_000) / 10_000.0;
  }
}
