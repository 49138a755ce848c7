package dev.switchback.paging.alert;

import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.Backlog;
import dev.switchback.payment.Payment;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** When the alerts about what is in the database fire, and what their pages say. */
public final class JournalAlerts {
  public static final Sight BLIND_TO_PAYMENTS =
      Sight.blindTo(
          Alert.PAYMENT_CONFLICT,
          Alert.UNKNOWN_PAYMENT_OLD,
          Alert.REFUND_CONFLICT,
          Alert.UNKNOWN_REFUND_OLD,
          Alert.REFUND_STUCK);

  private static final Duration OLD = Duration.ofMinutes(15);

  /** Clients choose their orders and keys, and somebody will paste the command into a shell. */
  private static final String SAFE_IN_A_COMMAND = "[A-Za-z0-9][A-Za-z0-9_.:-]{0,99}";

  /** How one kind of attempt is paged, and the command that lists it. */
  private record Wording(String word, Alert conflict, Alert unknownOld, String list) {
    static Wording of(AttemptKind kind) {
      String list = "switchback payment list";
      return switch (kind) {
        case PAYMENT ->
            new Wording(kind.word(), Alert.PAYMENT_CONFLICT, Alert.UNKNOWN_PAYMENT_OLD, list);
        case REFUND ->
            new Wording(
                kind.word(),
                Alert.REFUND_CONFLICT,
                Alert.UNKNOWN_REFUND_OLD,
                list + " --kind refund");
      };
    }
  }

  private JournalAlerts() {}

  public static Sight ofBacklogs(Map<AttemptKind, Backlog> backlogs, Instant now) {
    return Sight.of(
        new TreeMap<>(backlogs)
            .entrySet().stream()
                .flatMap(each -> pages(Wording.of(each.getKey()), each.getValue(), now).stream())
                .toList());
  }

  private static List<Page> pages(Wording kind, Backlog backlog, Instant now) {
    List<Page> firing = new ArrayList<>();
    if (backlog.openConflicts() > 0) {
      firing.add(conflicts(kind, backlog));
    }
    backlog
        .unknownByChannel()
        .forEach(
            (channel, pile) -> {
              Instant oldest = Objects.requireNonNullElse(pile.oldest(), now);
              if (oldest.plus(OLD).isBefore(now)) {
                firing.add(unknown(kind, channel, pile.count(), Duration.between(oldest, now)));
              }
            });
    backlog.stuckByChannel().forEach((channel, count) -> firing.add(stuck(kind, channel, count)));
    return firing;
  }

  private static Page conflicts(Wording kind, Backlog backlog) {
    List<Payment> latest = backlog.latestConflicts();
    List<String> details = new ArrayList<>();
    latest.forEach(
        payment ->
            details.add(
                "Conflict: %s%s, for %s"
                    .formatted(
                        payment.conflict(),
                        payment.channel().equals(Payment.NO_CHANNEL)
                            ? ""
                            : " on " + payment.channel(),
                        known(payment))));
    if (backlog.openConflicts() > latest.size()) {
      details.add("Open conflicts in all: " + backlog.openConflicts());
    }
    String next =
        latest.stream()
            .filter(payment -> backlog.openConflicts() == 1)
            .map(payment -> payment.order() != null ? payment.order() : payment.key())
            .filter(name -> name != null && name.matches(SAFE_IN_A_COMMAND))
            .map(name -> "switchback payment show " + name)
            .findFirst()
            .orElse(kind.list() + " --conflicts");
    return new Page(
        kind.conflict(),
        Map.of(),
        details,
        next,
        latest.stream().collect(Collectors.toMap(Payment::attempt, Payment::updatedMs)));
  }

  private static String known(Payment payment) {
    if (payment.order() == null) {
      return payment.name();
    }
    return (payment.refund() == null ? "" : payment.name() + " of ") + "order " + payment.order();
  }

  private static Page unknown(Wording kind, String channel, long count, Duration age) {
    return new Page(
        kind.unknownOld(),
        Map.of("channel", channel),
        List.of(
            "UNKNOWN %ss: %d, the oldest for %d min"
                .formatted(kind.word(), count, age.toMinutes())),
        kind.list() + " --state UNKNOWN" + on(channel));
  }

  private static Page stuck(Wording kind, String channel, long count) {
    return new Page(
        Alert.REFUND_STUCK,
        Map.of("channel", channel),
        List.of("Stuck refunds: " + count),
        kind.list() + " --state PENDING" + on(channel));
  }

  private static String on(String channel) {
    return channel.equals(Backlog.NO_CHANNEL) ? "" : " --channel " + channel;
  }

  public static Sight ofDeadLetters(Map<String, Long> byReceiver) {
    return aboveZero(
        byReceiver,
        (receiver, count) ->
            new Page(
                Alert.OUTBOX_DEAD_LETTERS,
                Map.of("receiver", receiver),
                List.of("Dead letters: " + count),
                "switchback outbox list --dead --receiver " + receiver));
  }

  public static Sight ofDifferences(Map<String, Long> byChannel) {
    return aboveZero(
        byChannel,
        (channel, count) ->
            new Page(
                Alert.RECONCILIATION_DIFFERENCES,
                Map.of("channel", channel),
                List.of("Open differences: " + count + "; the console lists their days"),
                "switchback reconcile --channel " + channel + " --date DAY --stored"));
  }

  public static Sight ofOverdueDays(Map<String, Long> byChannel) {
    return aboveZero(
        byChannel,
        (channel, count) ->
            new Page(
                Alert.RECONCILIATION_MISSED,
                Map.of("channel", channel),
                List.of("Overdue days: " + count),
                "switchback reconcile --channel " + channel + " --date DAY"));
  }

  private static Sight aboveZero(Map<String, Long> counts, BiFunction<String, Long, Page> page) {
    return Sight.of(
        counts.entrySet().stream()
            .filter(count -> count.getValue() > 0)
            .map(count -> page.apply(count.getKey(), count.getValue()))
            .toList());
  }
}
