package dev.switchback.paging.alert;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.switchback.config.Values;
import dev.switchback.health.probe.ProbeStatus;
import dev.switchback.health.probe.ProbeType;
import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.Backlog;
import dev.switchback.routing.ChannelState;
import dev.switchback.routing.Status;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs promtool's cases on the daemon's conditions, by turning each series into what it counts. */
class SharedCasesTest {
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"([^\"]*)\"");

  private final RoutingAlerts routing = new RoutingAlerts();
  private final RedisAlert redis = new RedisAlert("daemon");
  private final ProcessAlerts processes = new ProcessAlerts();
  private final GuardAlert guard = new GuardAlert();
  private final Patience patience = new Patience();

  static Stream<Named<JsonNode>> cases() throws IOException {
    return new YAMLMapper()
        .readTree(Path.of("../prometheus/tests/daemon.yml").toFile())
        .path("tests")
        .valueStream()
        .map(test -> Named.of(test.path("name").asText(), test));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void theDaemonRaisesWhatTheRulesRaise(JsonNode test) {
    Duration interval = Values.duration(test.path("interval").asText());
    int step = 0;
    for (JsonNode check : test.required("promql_expr_test")) {
      int minute = Integer.parseInt(check.path("eval_time").asText().replace("m", ""));
      while (step < Duration.ofMinutes(minute).dividedBy(interval)) {
        look(test, interval, step++);
      }

      assertThat(look(test, interval, step).firing())
          .as("at minute %d", minute)
          .map(page -> page.labels(Map.of()))
          .containsExactlyInAnyOrderElementsOf(expected(check).toList());
    }
  }

  @Test
  void everyConditionThatStandsTwiceHasACase() throws IOException {
    assertThat(
            cases()
                .flatMap(test -> expected(test.getPayload()))
                .map(labels -> labels.get("alertname")))
        .containsAll(
            Stream.of(Alert.values())
                .filter(one -> one != Alert.ALL_CHANNELS_DOWN && one != Alert.ROUTE_WITHOUT_CHANNEL)
                .map(Alert::title)
                .toList());
  }

  private static Stream<Map<String, String>> expected(JsonNode checks) {
    return checks.findValuesAsText("labels").stream().map(SharedCasesTest::labels);
  }

  private Sight look(JsonNode test, Duration interval, int step) {
    Instant now = Instant.EPOCH.plus(interval.multipliedBy(step));
    Map<String, Map<ProbeType, ProbeStatus>> probes = new HashMap<>();
    Statuses status = new Statuses().channel("spare", ChannelState.ACTIVE);
    Sight sight = Sight.of(List.of());
    for (JsonNode input : test.path("input_series")) {
      String series = input.path("series").asText();
      Map<String, String> labels = labels(series);
      String channel = labels.get("channel");
      long value = values(input.path("values").asText()).get(step);
      switch (series.replaceAll("^switchback_|\\{.*", "")) {
        case "database_up" -> {
          Optional<String> problem = value == 1 ? Optional.empty() : Optional.of("disk is full");
          sight = sight.and(ProcessAlerts.ofDatabase("daemon", problem, true, Optional.empty()));
        }
        case "redis_memory_max_bytes" -> assertThat(value).isEqualTo(100);
        case "redis_memory_used_bytes" -> status.redisPercentFull(value);
        case "journal_lag_seconds" -> status.journalBehind(Duration.ofSeconds(value));
        case "gateways" -> {
          if (value == 0) {
            status.gatewaySilent();
          }
        }
        case "guard_requests_total" ->
            sight = sight.and(guard.look(Statuses.refusals("gateway", value), false, now));
        case "probe_verdict" -> {
          status.channel(channel, ChannelState.ACTIVE);
          probes.put(
              channel,
              Map.of(
                  ProbeType.valueOf(labels.get("probe_type").toUpperCase(Locale.ROOT)),
                  value == 1 ? ProbeStatus.CREDENTIALS : ProbeStatus.PASSED));
        }
        case "reconciliation_overdue_days" ->
            sight = sight.and(JournalAlerts.ofOverdueDays(Map.of(channel, value)));
        case "redis_up" -> sight = sight.and(value == 1 ? redis.answered() : redis.failed("", now));
        case "payment_conflicts_open", "refund_conflicts_open" ->
            sight = sight.and(backlog(series, Map.of(), value, now));
        case "payments_unknown_oldest_age_seconds", "refunds_unknown_oldest_age_seconds" -> {
          Backlog.Pile pile = new Backlog.Pile(1, now.minusSeconds(value));
          sight = sight.and(backlog(series, Map.of(channel, pile), 0, now));
        }
        case "refunds_stuck" -> {
          Map<String, Long> stuck = value == 0 ? Map.of() : Map.of(channel, value);
          Backlog refunds = new Backlog(Map.of(), Backlog.Pile.EMPTY, 0, List.of(), stuck);
          sight = sight.and(JournalAlerts.ofBacklogs(Map.of(AttemptKind.REFUND, refunds), now));
        }
        case "outbox_dead_letters" ->
            sight = sight.and(JournalAlerts.ofDeadLetters(Map.of(labels.get("receiver"), value)));
        case "reconciliation_open_differences" ->
            sight = sight.and(JournalAlerts.ofDifferences(Map.of(channel, value)));
        default -> {
          if (value == 1) {
            raise(status, series, labels);
          }
        }
      }
    }
    Status seen = status.at(now.toEpochMilli());
    return patience.of(
        sight
            .and(routing.look(seen))
            .and(processes.look(seen))
            .and(CredentialsAlert.of(probes, seen)),
        now);
  }

  private static void raise(Statuses status, String series, Map<String, String> labels) {
    String channel = labels.get("channel");
    switch (series.replaceAll("^switchback_|\\{.*", "")) {
      case "channel_state" -> status.channel(channel, ChannelState.valueOf(labels.get("state")));
      case "route_failing" -> status.route(labels.get("route"), "spare").alarms(true);
      case "route_channel_suspended" ->
          status.route(labels.get("route"), "spare").alarms(false, channel);
      case "route_channel_declining" ->
          status
              .channel(channel, ChannelState.ACTIVE)
              .route(labels.get("route"), "spare", channel)
              .declining(channel);
      case "backend_suspended" -> status.avoiding(labels.get("backend"));
      default -> throw new IllegalArgumentException(series);
    }
  }

  private static Sight backlog(
      String series, Map<String, Backlog.Pile> unknown, long conflicts, Instant now) {
    AttemptKind kind = series.contains("refund") ? AttemptKind.REFUND : AttemptKind.PAYMENT;
    return JournalAlerts.ofBacklogs(
        Map.of(kind, new Backlog(unknown, Backlog.Pile.EMPTY, conflicts, List.of(), Map.of())),
        now);
  }

  private static Map<String, String> labels(String series) {
    return LABEL
        .matcher(series)
        .results()
        .collect(
            Collectors.toMap(
                label -> label.group(1), label -> label.group(2), (a, b) -> a, HashMap::new));
  }

  /** In promtool's notation, {@code 1x3} is a 1 and three more. */
  private static List<Long> values(String text) {
    List<Long> values = new ArrayList<>();
    for (String word : text.split(" ", -1)) {
      String[] parts = (word + "x0").split("x", -1);
      values.addAll(Collections.nCopies(1 + Integer.parseInt(parts[1]), Long.valueOf(parts[0])));
    }
    return values;
  }
}
