package dev.switchback.approval;

import dev.switchback.approval.learner.Declines;
import dev.switchback.approval.learner.Learner;
import dev.switchback.approval.learner.Lesson;
import dev.switchback.approval.learner.Results;
import dev.switchback.approval.learner.Sample;
import dev.switchback.routing.config.Topology.ChoosingRoute;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * All that the leader keeps about one route. It starts from the journal's past, so a new leader
 * comes to about the same lesson as the last. For one thread.
 */
final class RouteStudy {
  private static final int READ_TO_LEARN = 10_000;
  private static final int READ_TO_ALERT = 1000;

  private final ChoosingRoute route;
  private final Sampler sampler;
  private final Learner learner = new Learner();
  private final Declines declines;
  private final List<Sample> fresh = new ArrayList<>();

  RouteStudy(ChoosingRoute route, List<String> declining, long nowMs) {
    this.route = route;
    boolean learns = route.prefersApproval();
    long fromMs = nowMs - (learns ? Learner.MEMORY : Declines.MEMORY).toMillis();
    sampler =
        new Sampler(route.id(), route.channels(), fromMs, learns ? READ_TO_LEARN : READ_TO_ALERT);
    declines = new Declines(declining.stream().filter(route.channels()::contains).toList(), nowMs);
  }

  void read(Attempts journal, long newestChangeMs, long nowMs, Predicate<String> canBeAsked) {
    sampler.next(journal, newestChangeMs, nowMs, canBeAsked).forEach(this::add);
  }

  void addUnguarded(Map<UnguardedResults.Source, Results> growth) {
    growth.forEach(
        (source, results) -> {
          if (source.route().equals(route.name()) && route.channels().contains(source.channel())) {
            add(
                new Sample(
                    sampler.readToMs(), source.channel(), null, source.followsDecline(), results));
          }
        });
  }

  private void add(Sample sample) {
    fresh.add(sample);
    if (route.prefersApproval()) {
      learner.add(sample);
    }
  }

  Lesson lesson(long nowMs) {
    Lesson lesson = learner.lesson(nowMs);
    Set<String> hopeless = lesson.hopelessSegments();
    fresh.stream()
        .filter(sample -> sample.segment() == null || !hopeless.contains(sample.segment()))
        .forEach(declines::add);
    fresh.clear();
    return lesson.withDeclining(declines.channels(nowMs));
  }
}
