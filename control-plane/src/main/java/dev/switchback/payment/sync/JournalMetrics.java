package dev.switchback.payment.sync;

import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.Backlog;
import dev.switchback.payment.Change;
import dev.switchback.payment.Instance;
import dev.switchback.payment.Partition;
import io.prometheus.client.Collector;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Counter;
import io.prometheus.client.GaugeMetricFamily;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The journal's metrics. Gauges show the last readings, so a scrape waits for no store. */
final class JournalMetrics extends Collector {
  private final Clock clock;
  private final Supplier<Set<String>> channels;
  private final Counter changes;
  private final Counter refundChanges;
  private final Counter restored;
  private final Map<Partition, Instance> partitions = new ConcurrentHashMap<>();
  private volatile boolean redisAnswers;
  private volatile @Nullable Map<AttemptKind, Backlog> backlogs;
  private volatile boolean databaseAnswers;
  private volatile boolean split;

  JournalMetrics(CollectorRegistry registry, Clock clock, Supplier<Set<String>> channels) {
    this.clock = clock;
    this.channels = channels;
    changes = byNewState("journal_changes_total", "Changes").register(registry);
    refundChanges = byNewState("refund_changes_total", "Changes of refunds").register(registry);
    restored =
        Counter.build("switchback_journal_restored_total", "Attempts given back to Redis.")
            .register(registry);
  }

  private static Counter.Builder byNewState(String name, String what) {
    return Counter.build("switchback_" + name, what + " journalled, by the new state.")
        .labelNames("event", "state");
  }

  void count(Change change) {
    Counter counter = change.payment().kind() == AttemptKind.REFUND ? refundChanges : changes;
    counter.labels(change.step().event(), change.payment().state().name()).inc();
  }

  void countRestored(long attempts) {
    restored.inc((double) attempts);
  }

  /** Of a partition that does not answer, the last reading stands. */
  void readRedis(Map<Partition, Instance> answering, boolean areAll) {
    partitions.putAll(answering);
    redisAnswers = areAll;
  }

  void readDatabase(Supplier<Map<AttemptKind, Backlog>> read) {
    try {
      backlogs = read.get();
      databaseAnswers = true;
    } catch (RuntimeException e) {
      databaseAnswers = false;
      throw e;
    }
  }

  boolean isRedisUnchecked() {
    return !partitions.values().stream().allMatch(Instance::isVerified);
  }

  void setSplit(boolean split) {
    this.split = split;
  }

  Optional<Map<AttemptKind, Backlog>> backlogs() {
    return Optional.ofNullable(backlogs);
  }

  @Override
  public List<MetricFamilySamples> collect() {
    List<Instance> redis = List.copyOf(partitions.values());
    List<MetricFamilySamples> all = new ArrayList<>();
    all.add(flag("database_up", "1 while the database answers.", databaseAnswers));
    all.add(flag("journal_split", "1 if Redis was checked against another database.", split));
    all.add(
        flag(
            "journal_redis_verified",
            "1 while Redis answers and has been checked against the journal.",
            redisAnswers && redis.stream().allMatch(Instance::isVerified)));
    if (!redis.isEmpty()) {
      all.add(
          gauge(
              "journal_lag_seconds",
              "Age of the oldest change that is not yet journalled.",
              redis.stream().mapToDouble(one -> seconds(one.lag())).max().orElseThrow()));
      all.add(
          flag(
              "journal_refilling",
              "1 while Redis is refilled from the journal.",
              redis.stream().anyMatch(one -> one.isRefilling() || one.isRebinding())));
      all.add(
          gauge(
              "journal_backlog",
              "Changes not yet journalled.",
              redis.stream().mapToDouble(one -> (double) one.backlog()).sum()));
    }
    backlogs().orElse(Map.of()).forEach((kind, open) -> all.addAll(describe(kind.word(), open)));
    backlogs().map(open -> open.get(AttemptKind.REFUND)).ifPresent(open -> all.add(stuck(open)));
    return all;
  }

  private MetricFamilySamples stuck(Backlog refunds) {
    GaugeMetricFamily stuck = byChannel("refunds_stuck", "Refunds that a person must send on.");
    Map<String, Long> counts = new HashMap<>(refunds.stuckByChannel());
    channels.get().forEach(channel -> counts.putIfAbsent(channel, 0L));
    counts.forEach((channel, count) -> stuck.addMetric(List.of(channel), (double) count));
    return stuck;
  }

  private List<MetricFamilySamples> describe(String kind, Backlog open) {
    GaugeMetricFamily unknown =
        byChannel(kind + "s_unknown", "How many " + kind + "s are UNKNOWN.");
    GaugeMetricFamily age =
        byChannel(kind + "s_unknown_oldest_age_seconds", "Age of the oldest UNKNOWN " + kind + ".");
    Map<String, Backlog.Pile> piles = new HashMap<>(open.unknownByChannel());
    channels.get().forEach(channel -> piles.putIfAbsent(channel, Backlog.Pile.EMPTY));
    piles.forEach(
        (channel, pile) -> {
          unknown.addMetric(List.of(channel), (double) pile.count());
          age.addMetric(List.of(channel), age(pile));
        });
    return List.of(
        unknown,
        age,
        gauge(
            kind + "s_pending",
            "How many " + kind + "s are PENDING.",
            (double) open.pending().count()),
        gauge(
            kind + "s_pending_oldest_age_seconds",
            "Age of the oldest PENDING " + kind + ".",
            age(open.pending())),
        gauge(
            kind + "_conflicts_open",
            "Conflicts that await an operator.",
            (double) open.openConflicts()));
  }

  private double age(Backlog.Pile pile) {
    return pile.oldest() == null ? 0 : seconds(Duration.between(pile.oldest(), clock.instant()));
  }

  private static double seconds(Duration duration) {
    return Math.max(0, duration.toMillis()) / 1000.0;
  }

  private static GaugeMetricFamily byChannel(String name, String help) {
    return new GaugeMetricFamily("switchback_" + name, help, List.of("channel"));
  }

  private static GaugeMetricFamily flag(String name, String help, boolean value) {
    return gauge(name, help, value ? 1 : 0);
  }

  private static GaugeMetricFamily gauge(String name, String help, double value) {
    return new GaugeMetricFamily("switchback_" + name, help, value);
  }
}
