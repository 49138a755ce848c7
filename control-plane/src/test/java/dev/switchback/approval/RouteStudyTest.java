package dev.switchback.approval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.daemon.Config;
import dev.switchback.payment.PaymentState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RouteStudyTest implements Attempts {
  private final Map<String, List<Attempt>> unread = new HashMap<>();
  private RouteStudy study;
  private long nowMs;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    String settings =
        """
        gateway: {backend: 'http://127.0.0.1:9000'}
        channels: {a: {}, b: {}}
        routes: [{match: {path: /}, action: pay, prefer: approval, segment_by: [scheme]}]
        """;
    Config config = Config.load(Files.writeString(folder.resolve("s.yml"), settings), Map.of());
    study = new RouteStudy(config.topology().choosingRoutes().get(0), List.of(), 0);
  }

  @Override
  public long newestChangeMs() {
    return nowMs;
  }

  @Override
  public List<Attempt> begun(Lane lane, long fromMs, long toMs, int most) {
    return unread.getOrDefault(lane.channel(), List.of());
  }

  @Override
  public OptionalLong oldestOpen(Lane lane, long inFlightSinceMs, long pendingSinceMs) {
    return OptionalLong.empty();
  }

  @Override
  public List<Long> millisToSucceed(Lane lane) {
    return List.of();
  }

  private void pay(int count, String channel, String segment, PaymentState state) {
    for (int time = 0; time < count; time++) {
      unread
          .computeIfAbsent(channel, any -> new ArrayList<>())
          .add(new Attempt(nowMs, state, segment, false));
    }
  }

  private List<String> decliningAfter(int seconds, IntConsumer eachSecond) {
    for (int second = 0; second < seconds; second++) {
      eachSecond.accept(second);
      nowMs += 1000;
      study.read(this, nowMs, nowMs, channel -> false);
      study.lesson(nowMs);
      unread.clear();
    }
    return study.lesson(nowMs).declining();
  }

  /** Channel b is behind for visa, and shares the cards that nobody approves. */
  private List<String> decliningBeside(int prepaid, PaymentState visaOnB) {
    return decliningAfter(
        120,
        second -> {
          pay(49, "a", "visa", PaymentState.SUCCEEDED);
          pay(1, "b", "visa", second % 2 == 0 ? visaOnB : PaymentState.FAILED);
          pay(prepaid / 2, "a", "prepaid", PaymentState.FAILED);
          pay(prepaid / 2, "b", "prepaid", PaymentState.FAILED);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 160})
  void aChannelIsNotBlamedForBeingLeftWithCardsThatNobodyApproves(int prepaid) {
    assertThat(decliningBeside(prepaid, PaymentState.SUCCEEDED)).isEmpty();
  }

  @Test
  void itIsForDecliningTheOthersToo() {
    assertThat(decliningBeside(20, PaymentState.FAILED)).containsExactly("b");
  }

  @Test
  void aSegmentThatOnlyTheDeadChannelHasHadIsNoExcuse() {
    decliningAfter(1, second -> pay(25, "b", null, PaymentState.SUCCEEDED));
    IntConsumer retriedOnStandby =
        second -> {
          pay(5, "a", "visa", PaymentState.FAILED);
          unread.put("b", List.of(new Attempt(nowMs, PaymentState.SUCCEEDED, "visa", true)));
        };

    assertThat(decliningAfter(70, retriedOnStandby)).containsExactly("a");
  }
}
