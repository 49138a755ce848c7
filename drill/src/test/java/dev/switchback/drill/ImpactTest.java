package dev.switchback.drill;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ImpactTest {
  private static final ScheduledFault HANG =
      new ScheduledFault(ScheduledFault.Kind.HANG, "wechat", 1000, 3000);

  private final Trace trace = new Trace();

  private void traffic(String channel, long untilMs) {
    LongStream.iterate(0, atMs -> atMs <= untilMs, atMs -> atMs + 100)
        .forEach(atMs -> trace.arrivals.add(new Trace.Arrival(atMs, channel)));
  }

  @Test
  void aChannelHasFailedOverWhenItsTrafficStopsAndOthersGoesOn() {
    traffic("wechat", 1300);
    traffic("bank", 5000);

    assertThat(Impact.of(HANG, trace)).isEqualTo(new Impact(HANG, 4, 300L, "to fail over"));
  }

  @Test
  void aSilenceOfAllChannelsIsNoFailover() {
    traffic("wechat", 1300);
    traffic("bank", 1300);

    assertThat(Impact.of(HANG, trace).reaction()).isEqualTo("no failover seen");
  }
}
