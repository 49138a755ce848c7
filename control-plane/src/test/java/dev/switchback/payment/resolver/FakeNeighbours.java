package dev.switchback.payment.resolver;

import dev.switchback.payment.AttemptKind;
import dev.switchback.payment.Payment;
import dev.switchback.payment.PaymentState;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** One route's payments, newest first, and the channels where another identity has the order. */
final class FakeNeighbours implements Neighbours {
  final List<Payment> ofRoute = new ArrayList<>();
  final List<String> sharedOn = new ArrayList<>();

  /** As {@link #sharedOn}, but in Redis alone until the journal catches up. */
  final List<String> soonSharedOn = new ArrayList<>();

  final Map<String, StatusSource> otherProviders = new HashMap<>();
  final List<String> paidOn = new ArrayList<>();
  boolean isKeyShared;
  boolean isNumberShared;
  boolean expectsReferences;
  int lookUps;

  Questioner questioner(Duration grace, Clock clock, StatusSource... sources) {
    return questioner(this, otherProviders, kind -> expectsReferences, grace, clock, sources);
  }

  static Questioner questioner(
      Neighbours neighbours,
      Predicate<AttemptKind> expectsReferences,
      Duration grace,
      Clock clock,
      StatusSource... sources) {
    return questioner(neighbours, Map.of(), expectsReferences, grace, clock, sources);
  }

  private static Questioner questioner(
      Neighbours neighbours,
      Map<String, StatusSource> providers,
      Predicate<AttemptKind> expectsReferences,
      Duration grace,
      Clock clock,
      StatusSource... sources) {
    CallListener nobody = (channel, call, answer) -> {};
    OtherProviders others = new OtherProviders(neighbours, () -> providers, Map.of(), nobody);
    Witnesses witnesses = new Witnesses(neighbours, others, nobody, () -> 0);
    return new Questioner(
        channel -> List.of(sources),
        new Confusion(neighbours, expectsReferences),
        witnesses,
        grace,
        clock,
        nobody);
  }

  @Override
  public List<Payment> latestOfRoute(Payment payment, List<PaymentState> states, int limit) {
    lookUps++;
    return ofRoute.stream().filter(other -> states.contains(other.state())).limit(limit).toList();
  }

  @Override
  public List<String> routesTo(String channel) {
    return ofRoute.stream()
        .filter(other -> other.channel().equals(channel))
        .map(Payment::route)
        .distinct()
        .toList();
  }

  @Override
  public boolean havePaid(Payment payment, String channel) {
    return paidOn.contains(channel);
  }

  @Override
  public boolean haveReferences(Payment payment) {
    return ofRoute.stream().anyMatch(other -> other.channelReference() != null);
  }

  @Override
  public boolean shareNumber(Payment payment) {
    return isNumberShared;
  }

  @Override
  public boolean shareOrder(Payment payment, String channel) {
    lookUps++;
    return channel == null ? !sharedOn.isEmpty() : sharedOn.contains(channel);
  }

  @Override
  public boolean shareKey(Payment payment) {
    lookUps++;
    return isKeyShared;
  }

  @Override
  public boolean reuseNumber(Payment refund) {
    return false;
  }

  @Override
  public void catchUp() {
    lookUps++;
    sharedOn.addAll(soonSharedOn);
  }
}
