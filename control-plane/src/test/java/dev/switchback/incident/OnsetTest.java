package dev.switchback.incident;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OnsetTest {
  /** One attempt a millisecond: a dot was paid, x failed, and m moved on to another channel. */
  @ParameterizedTest
  @CsvSource({
    "......xxxx,              6",
    "......mmxm,              6",
    "....x..x...x.x,          4",
    "x...........xxxx,        12",
    "x.........xxxx,          10",
    "..xxxx..,                2",
    "x............,           13",
    "....,                    4"
  })
  void itIsTheStartOfTheStretchInWhichOverATenthFailed(String attempts, long onsetMs) {
    List<Trip> newestFirst = new ArrayList<>();
    for (int at = 0; at < attempts.length(); at++) {
      Trips trip = Trips.on("bank", at);
      switch (attempts.charAt(at)) {
        case 'x' -> trip.timedOut();
        case 'm' -> trip.movedTo("alipay").paid();
        default -> trip.paid();
      }
      newestFirst.add(0, trip.trip());
    }

    assertThat(Onset.ofPayments("bank", attempts.length(), newestFirst.iterator()))
        .isEqualTo(onsetMs);
  }

  @Test
  void aFailureLongBeforeOrOnAnotherChannelIsNoPartOfIt() {
    List<Trip> trips =
        List.of(
            Trips.on("bank", 900_000).timedOut().trip(),
            Trips.on("wechat", 800_000).movedTo("alipay").timedOut().trip(),
            Trips.on("bank", 500_000).timedOut().trip());

    assertThat(Onset.ofPayments("bank", 1_000_000, trips.iterator())).isEqualTo(900_000);
  }

  @Test
  void theSearchStopsOnceTheChannelClearlyWorked() {
    Stream<Trip> endless = Stream.generate(() -> Trips.on("bank", 5).paid().trip());

    assertThat(Onset.ofPayments("bank", 9, endless.iterator())).isEqualTo(9);
  }

  @Test
  void unguardedFailuresReachBackAMinuteAtMostAndNoFurtherThanAConvictionNeeds() {
    assertThat(unguarded()).isEqualTo(100_500);
    assertThat(unguarded(10, 71, 80, 95, 100)).isEqualTo(71_000);
    assertThat(unguarded(LongStream.rangeClosed(50, 100).toArray())).isEqualTo(89_000);
  }

  private static long unguarded(long... seconds) {
    return Onset.ofUnguarded(
        100_500,
        Onset.CONVICTING_FAILURES,
        fromMs -> LongStream.of(seconds).filter(at -> at >= fromMs / 1000).count());
  }
}
