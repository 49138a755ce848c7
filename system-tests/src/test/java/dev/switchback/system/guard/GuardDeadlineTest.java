package dev.switchback.system.guard;

import static dev.switchback.system.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.process.Programs;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Backend;
import dev.switchback.system.harness.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** A payment whose result never comes: the channel hangs, or the worker dies. */
class GuardDeadlineTest {
  private static final Shop SHOP = Shop.open("gateway: {timeout: 2s}");
  private static final Backend BACKEND = SHOP.stack().backend();

  @AfterAll
  static void close() {
    SHOP.close();
  }

  @Test
  void whenAChannelChargesAndThenHangsOrTricklesNoRetryChargesAgain() {
    BACKEND.answer(request -> request.text().contains("hang-0") ? trickle() : Reply.hang());
    List<String> keys = IntStream.range(0, 20).mapToObj(i -> "hang-" + i).toList();
    List<CompletableFuture<Answer>> firsts =
        keys.stream().map(key -> SHOP.startPaying(key, key)).toList();

    for (CompletableFuture<Answer> first : firsts) {
      assertThat(first.join().status()).isEqualTo(504);
      assertThat(first.join().header("X-Payment-Status")).isEqualTo("UNKNOWN");
      assertThat(first.join().text())
          .containsIgnoringCase("result not confirmed, do not pay again");
    }
    BACKEND.answer(request -> Reply.status(200));
    keys.forEach(key -> assertHeldAsUnknown(key, 1));
  }

  @Test
  void aWorkerKilledAtAnyStepLeavesItsPaymentsUnknownAndHeld() {
    SHOP.stack().allowLog("exited on signal 9");
    BACKEND.answer(
        request -> {
          if (request.text().contains("answered")) {
            return Reply.status(201);
          }
          boolean moves = request.text().contains("moved") && SHOP.deliveries("moved").size() == 1;
          return moves ? Reply.status(421) : Reply.hang();
        });
    List<Long> workers = SHOP.stack().workerPids();
    SHOP.pay("answered");
    List<CompletableFuture<Answer>> cutOff =
        List.of(SHOP.startPaying("sent", "sent"), SHOP.startPaying("moved", "moved"));
    SHOP.awaitDeliveries("sent", 1);
    SHOP.awaitDeliveries("moved", 2);

    workers.forEach(pid -> Programs.signal("KILL", pid));

    eventually(() -> assertThat(cutOff).allMatch(CompletableFuture::isDone));
    SHOP.awaitJournalled("sent", "UNKNOWN");
    SHOP.awaitJournalled("moved", "UNKNOWN");
    assertHeldAsUnknown("sent", 1);
    assertHeldAsUnknown("moved", 2);
    assertThat(SHOP.document("moved").json().path("channel").asText())
        .isEqualTo(SHOP.deliveries("moved").get(1).channel());
    assertThat(SHOP.pay("answered").header("Idempotent-Replayed")).isEqualTo("true");
  }

  private static void assertHeldAsUnknown(String key, int deliveries) {
    Answer retry = SHOP.pay(key);
    assertThat(retry.status()).isEqualTo(409);
    assertThat(retry.header("X-Payment-Status")).isEqualTo("UNKNOWN");
    assertThat(SHOP.pay(key + "-new-key", key).status()).isEqualTo(409);
    assertThat(SHOP.deliveries(key)).hasSize(deliveries);
  }

  /** Each byte would reset a timeout that counted reads. */
  private static Reply trickle() {
    return Reply.raw(
        out -> {
          out.write("HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n".getBytes(UTF_8));
          for (int i = 0; i < 1000; i++) {
            out.write('x');
            Thread.sleep(100);
          }
        });
  }
}
