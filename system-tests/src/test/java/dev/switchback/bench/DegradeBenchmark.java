package dev.switchback.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.process.Programs;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Stack;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** How soon an operator's word reaches every worker. */
public final class DegradeBenchmark implements Benchmark {
  private static final int WORKERS = 4;
  private static final int WARM_UP_ROUNDS = 10;

  @Override
  public void run(Report report, Effort effort) throws Exception {
    int rounds = effort.pick(20, 300);
    Series tookMs = new Series();
    try (Nginx backend = Nginx.answering("{}");
        Stack stack =
            Stack.create(
                """
                gateway: {backend: "%s", workers: %d}
                channels: {wechat: {priority: 1}, bank: {priority: 2}}
                """
                    .formatted(backend.url(), WORKERS))) {
      stack.start();
      List<Line> lines = new ArrayList<>();
      for (long worker : stack.workerPids()) {
        lines.add(Line.to(stack, worker));
      }
      assertThat(lines).hasSize(WORKERS);
      for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
        double ms = order(stack, "degrade", "{\"reason\":\"benchmark\"}", lines, "bank");
        order(stack, "restore", "{\"now\":true}", lines, "wechat");
        if (round >= 0) {
          tookMs.add(ms);
        }
      }
      for (Line line : lines) {
        line.socket.close();
      }
    }
    report.section(
        "Forced degrade",
        ("From sending the order to the daemon's API until each of %d workers has routed a request"
                + " elsewhere, %d times.")
            .formatted(WORKERS, rounds));
    report.figure("Median", "%.1f ms".formatted(tookMs.median()));
    double p99 = tookMs.quantile(0.99);
    report.figure("p99", "%.1f ms".formatted(p99), Target.atMost(50, "ms").judge(p99));
  }

  /** Returns the milliseconds until every worker chooses the expected channel. */
  private static double order(
      Stack stack, String verb, String body, List<Line> lines, String expected) throws Exception {
    long start = System.nanoTime();
    Answer answer = stack.api("POST", "/v1/channels/wechat/" + verb, body);
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
    for (Line line : lines) {
      while (!line.channel().equals(expected)) {
        assertThat(System.nanoTime() - start).isLessThan(TimeUnit.SECONDS.toNanos(30));
        Thread.sleep(1);
      }
    }
    return (System.nanoTime() - start) / 1e6;
  }

  /** A kept connection to one worker. */
  private static final class Line {
    private static final String CHANNEL = "X-Payment-Channel: ";

    private final Socket socket;
    private final BufferedReader in;

    private Line(int port) throws IOException {
      socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setSoTimeout(30_000);
      in = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
    }

    /** The other workers are stopped meanwhile, so only this one can accept the connection. */
    static Line to(Stack stack, long worker) throws IOException {
      List<Long> others = stack.workerPids().stream().filter(pid -> pid != worker).toList();
      others.forEach(pid -> Programs.signal("STOP", pid));
      try {
        Line line = new Line(stack.gatewayPort());
        assertThat(line.channel()).isEqualTo("wechat");
        return line;
      } finally {
        others.forEach(pid -> Programs.signal("CONT", pid));
      }
    }

    String channel() throws IOException {
      socket.getOutputStream().write("HEAD / HTTP/1.1\r\nHost: shop\r\n\r\n".getBytes(US_ASCII));
      String channel = "";
      for (String header = in.readLine(); !header.isEmpty(); header = in.readLine()) {
        if (header.regionMatches(true, 0, CHANNEL, 0, CHANNEL.length())) {
          channel = header.substring(CHANNEL.length());
        }
      }
      return channel;
    }
  }
}
