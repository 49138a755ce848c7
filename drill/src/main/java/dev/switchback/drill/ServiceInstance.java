package dev.switchback.drill;

import static java.util.Objects.requireNonNull;

import dev.switchback.drill.ScheduledFault.Kind;
import dev.switchback.harness.Ports;
import dev.switchback.sandbox.web.Listener;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.InternalServerErrorResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One machine of the payment service, which can fall sick. */
final class ServiceInstance implements AutoCloseable {
  /** Marks the requests that may fail over. A wallet's have nowhere else to go. */
  static final String HAS_A_CHOICE = "X-Drill-Card";

  /** Past the gateway's timeout. */
  private static final Duration STALL = Duration.ofSeconds(4);

  private final Map<String, Listener> backends = new HashMap<>();
  private final Consumer<String> onArrival;
  private volatile @Nullable Kind sickness;

  /** {@code onArrival} is told the channel of each payment that had a choice of one. */
  ServiceInstance(Service service, Consumer<String> onArrival) {
    this.onArrival = onArrival;
    service.backends().forEach((section, served) -> backends.put(section, listener(served)));
    backends.values().forEach(Listener::open);
  }

  private Listener listener(Consumer<RoutesConfig> served) {
    return new Listener(
        new Listener.Address("127.0.0.1", "127.0.0.1", Ports.free()),
        served.andThen(routes -> routes.before(this::receive).after(this::answer)));
  }

  String url(String section) {
    return requireNonNull(backends.get(section)).url();
  }

  /** Returns what ends the fault. */
  Runnable inject(Kind kind) {
    if (kind == Kind.INSTANCE_DOWN) {
      close();
      return () -> backends.values().forEach(Listener::open);
    }
    sickness = kind;
    return () -> sickness = null;
  }

  private void receive(Context request) {
    String channel = request.header("X-Payment-Channel");
    if (channel != null && request.header(HAS_A_CHOICE) != null) {
      onArrival.accept(channel);
    }
    if (sickness == Kind.INSTANCE_FAILS) {
      throw new InternalServerErrorResponse();
    }
    if (sickness == Kind.INSTANCE_STALLS) {
      LockSupport.parkNanos(STALL.toNanos());
    }
  }

  private void answer(Context request) {
    if (sickness == Kind.INSTANCE_LOSES_ANSWERS) {
      request.removeHeader("X-Payment-Status").status(502).result("");
    }
  }

  @Override
  public void close() {
    backends.values().forEach(Listener::close);
  }
}
