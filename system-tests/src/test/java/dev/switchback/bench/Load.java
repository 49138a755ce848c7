package dev.switchback.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Unchecked;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/**
 * Numbered requests over kept connections, at up to a given rate. One that falls behind catches up.
 */
final class Load {
  record Result(long succeeded, long failed, double perSecond) {}

  private static final int TIMEOUT_MS = 30_000;

  private final long startNanos = System.nanoTime();
  private final AtomicInteger next = new AtomicInteger();
  private final AtomicInteger succeeded = new AtomicInteger();
  private final List<CompletableFuture<Void>> connections = new ArrayList<>();
  private final int total;

  private Load(int total) {
    this.total = total;
  }

  static Load start(int port, int connections, int rate, int total, IntFunction<byte[]> requests) {
    Load load = new Load(total);
    for (int i = 0; i < connections; i++) {
      load.connections.add(
          CompletableFuture.runAsync(
              () -> Unchecked.run(() -> load.send(port, rate, requests)),
              task -> new Thread(task).start()));
    }
    return load;
  }

  static byte[] payment(String order, int amount) {
    return post(
        "/payments",
        Map.of("Content-Type", "application/json", "Idempotency-Key", UUID.randomUUID().toString()),
        ("{\"order\":\"" + order + "\",\"amount\":" + amount + "}").getBytes(UTF_8));
  }

  static byte[] post(String path, Map<String, String> headers, byte[] body) {
    StringBuilder head = new StringBuilder("POST " + path + " HTTP/1.1\r\nHost: shop\r\n");
    headers.forEach((name, value) -> head.append(name).append(": ").append(value).append("\r\n"));
    ByteArrayOutputStream request = new ByteArrayOutputStream();
    request.writeBytes((head + "Content-Length: " + body.length + "\r\n\r\n").getBytes(UTF_8));
    request.writeBytes(body);
    return request.toByteArray();
  }

  void sleepUntil(Duration offset) {
    for (long left; (left = startNanos + offset.toNanos() - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(left);
    }
  }

  Result await() {
    connections.forEach(CompletableFuture::join);
    return new Result(
        succeeded.get(),
        (long) total - succeeded.get(),
        succeeded.get() * 1e9 / (System.nanoTime() - startNanos));
  }

  private void send(int port, int rate, IntFunction<byte[]> requests) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(TIMEOUT_MS);
      BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      for (int number; (number = next.getAndIncrement()) < total; ) {
        sleepUntil(Duration.ofNanos(number * 1_000_000_000L / rate));
        socket.getOutputStream().write(requests.apply(number));
        succeeded.addAndGet(readAnswer(in).startsWith("HTTP/1.1 2") ? 1 : 0);
      }
    }
  }

  /** Returns the status line. */
  private static String readAnswer(BufferedReader in) throws IOException {
    String status = in.readLine();
    long length = 0;
    for (String line = in.readLine(); !line.isEmpty(); line = in.readLine()) {
      if (line.startsWith("Content-Length: ")) {
        length = Long.parseLong(line.substring(line.indexOf(' ') + 1));
      }
    }
    assertThat(in.skip(length)).isEqualTo(length);
    return status;
  }
}
