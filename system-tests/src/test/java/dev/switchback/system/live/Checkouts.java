package dev.switchback.system.live;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Reply;
import dev.switchback.system.harness.Samples;
import dev.switchback.system.harness.Stack;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Unguarded payments at one gateway. Each has a connection of its own, and so any worker. */
record Checkouts(Stack node) {
  static final Reply PAID = Reply.json(200, "{}").after(Duration.ofMillis(2));
  static final Reply ERROR = Reply.json(500, "{}").after(Duration.ofMillis(2));

  private static final int RUN = 20;

  /** The named channels answer so, and the others work. */
  void answer(Supplier<Reply> reply, String... channels) {
    Set<String> named = Set.of(channels);
    node.backend().answer(request -> named.contains(request.channel()) ? reply.get() : PAID);
  }

  void heal() {
    node.backend().answer(request -> PAID);
  }

  Answer pay(String path) {
    return Http.raw(
        node.gatewayPort(),
        "POST " + path + " HTTP/1.1\r\nHost: shop\r\nContent-Length: 2\r\n\r\n{}");
  }

  /** Enough payments, one after another, for every serving channel to get some. */
  List<Answer> run() {
    return run("/payments");
  }

  List<Answer> run(String path) {
    return Stream.generate(() -> pay(path)).limit(RUN).toList();
  }

  Set<String> channels() {
    return run().stream().map(Checkouts::channel).collect(Collectors.toSet());
  }

  static String channel(Answer answer) {
    return String.valueOf(answer.header("X-Payment-Channel"));
  }

  List<Answer> payUntilEjected(String channel) {
    List<Answer> answers = new ArrayList<>();
    double before = ejections(channel);
    eventually(
        () -> {
          answers.addAll(run());
          assertThat(ejections(channel)).as("ejections of " + channel).isGreaterThan(before);
        });
    return answers;
  }

  long sentTo(String channel) {
    return node.backend().received().stream()
        .filter(sent -> channel.equals(sent.channel()))
        .count();
  }

  double ejections(String channel) {
    return metric("switchback_ejections_total{channel=\"" + channel + "\"}");
  }

  /** A counter that has never counted is 0. */
  double metric(String selector) {
    String metrics = node.gatewayMetrics();
    double sum = Samples.sum(metrics, selector);
    return Double.isNaN(sum) ? 0 : sum;
  }
}
