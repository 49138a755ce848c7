package dev.switchback.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Program;
import dev.switchback.sandbox.channel.Channel;
import dev.switchback.sandbox.channel.Notification;
import dev.switchback.system.harness.Stack;
import dev.switchback.system.provider.Accounts;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Providers' callbacks from the gateway to the journal, beside the guarded payments that they
 * settle.
 */
public final class CallbacksBenchmark implements Benchmark {
  private static final int CONNECTIONS = 96;
  // The daemon's compiler is busy throughout these.
  private static final int WARM_UP_ROUNDS = 2;
  private static final int ROUNDS = WARM_UP_ROUNDS + 3;
  private static final int AMOUNT = 1999;
  private static final String SETTINGS =
      """
      gateway: {backend: "%s"}
      channels: {%s: {provider: %s, probes: {trade: "off"}}}
      payments: {order_field: order, amount_field: amount, query_after: [1h], max_query_wait: 1h}
      """;

  @Override
  public void run(Report report, Effort effort) {
    int count = effort.pick(1000, 15_000);
    report.section(
        "Callbacks",
        ("%,d guarded payments that stay PENDING, then a signed callback for each through the gateway, over %d"
                + " connections. Medians of 3 rounds, after 2 to warm up. A callback is answered after its commit to SQLite.")
            .formatted(count, CONNECTIONS));
    measure(report, "wechat", Accounts.Kind.WECHAT_CERTIFICATES, count);
    measure(report, "alipay", Accounts.Kind.ALIPAY_PUBLIC_KEY, count);
  }

  private static void measure(Report report, String name, Accounts.Kind kind, int count) {
    try (Nginx backend = Nginx.answering("{\"ok\":true}");
        Accounts accounts = new Accounts();
        Stack stack =
            Stack.create(
                SETTINGS.formatted(backend.url(), name, accounts.section(kind, Map.of())));
        Program daemon = DaemonProcess.start(stack)) {
      stack.startGateway();
      Channel provider = accounts.sandbox().channel(name);
      Series rates = new Series();
      Series ratios = new Series();
      Series warmUpRatios = new Series();
      for (int round = 0; round < ROUNDS; round++) {
        List<String> orders =
            LongStream.range((long) round * count, (round + 1L) * count)
                .mapToObj(n -> "order_" + n)
                .toList();
        List<byte[]> signed =
            orders.parallelStream().map(order -> callback(provider, order)).toList();
        double payments =
            send(stack, daemon, orders.stream().map(order -> Load.payment(order, AMOUNT)).toList());
        double callbacks = send(stack, daemon, signed);
        if (round < WARM_UP_ROUNDS) {
          warmUpRatios.add(callbacks / payments);
        } else {
          rates.add(callbacks);
          ratios.add(callbacks / payments);
        }
      }
      assertThat(
              stack.metric(
                  "switchback_callbacks_total{channel=\"%s\",result=\"applied\"}".formatted(name)))
          .as(daemon.output())
          .isEqualTo((double) ROUNDS * count);
      report.figure(
          name,
          "%,.0f/s, %.2f × the payments; %.2f × while warming up"
              .formatted(rates.median(), ratios.median(), warmUpRatios.median()),
          Target.atLeast(0.5, "×").judge(ratios.median()));
    }
  }

  private static byte[] callback(Channel provider, String order) {
    provider.books().create(order, "Tea", AMOUNT, "");
    Notification signed = provider.notification(provider.books().pay(order));
    return Load.post("/_switchback/callbacks/" + provider.name(), signed.headers(), signed.body());
  }

  private static double send(Stack stack, Program daemon, List<byte[]> requests) {
    Load.Result result =
        Load.start(
                stack.gatewayPort(), CONNECTIONS, Integer.MAX_VALUE, requests.size(), requests::get)
            .await();
    assertThat(result.failed()).as(daemon.output() + stack.gatewayLog()).isZero();
    return result.perSecond();
  }
}
