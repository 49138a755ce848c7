package dev.switchback.launch;

import dev.switchback.api.AdminServer;
import dev.switchback.api.Routes;
import dev.switchback.config.Config;
import dev.switchback.redis.Redis;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.hotspot.MemoryPoolsExports;
import io.prometheus.client.hotspot.StandardExports;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The daemon's wiring: its parts, and the HTTP server in front of them. */
public final class Daemon implements AutoCloseable {
  private final Redis redis;
  private final List<DaemonPart> parts;
  private final AdminServer server;

  private Daemon(Config config) {
    redis = Redis.connect(config.redis());
    CollectorRegistry metrics = new CollectorRegistry();
    metrics.register(new StandardExports());
    metrics.register(new MemoryPoolsExports());
    String id = Host.name() + ":" + config.admin().listen().port();
    parts = wire(new DaemonContext(config, redis, metrics, Clock.systemUTC(), id));
    server =
        new AdminServer(
            config.admin(),
            metrics,
            () -> parts.stream().flatMap(part -> part.whyUnready().stream()).toList(),
            routes -> parts.forEach(part -> part.addRoutes(routes)));
  }

  private static List<DaemonPart> wire(DaemonContext context) {
    List<DaemonPart> parts = new ArrayList<>();
    for (String name :
        "Routing Journal Providers Paging Health Resolver Callbacks Outbox Reconcile Ledger Console"
            .split(" ", -1)) {
      Class<?> type =
          Class.forName(Daemon.class.getModule(), "dev.switchback.launch." + name + "Part");
      if (type != null) {
        build(type, context, parts);
      }
    }
    return parts;
  }

  private static Object build(Class<?> type, DaemonContext context, List<DaemonPart> parts) {
    if (type == DaemonContext.class) {
      return context;
    }
    for (DaemonPart part : parts) {
      if (type.isInstance(part)) {
        return part;
      }
    }
    var constructor = type.getDeclaredConstructors()[0];
    try {
      DaemonPart part =
          (DaemonPart)
              constructor.newInstance(
                  java.util.Arrays.stream(constructor.getParameterTypes())
                      .map(needed -> build(needed, context, parts))
                      .toArray());
      parts.add(part);
      return part;
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  public static Daemon start(Config config) {
    Daemon daemon = new Daemon(config);
    daemon.server.start();
    daemon.parts.forEach(DaemonPart::start);
    return daemon;
  }

  public List<Routes.Endpoint> endpoints() {
    return server.endpoints();
  }

  public void reconfigure(Config config) {
    server.reconfigure(config.admin());
    parts.forEach(part -> part.reconfigure(config));
  }

  @Override
  public void close() {
    server.close();
    List<DaemonPart> lastFirst = new ArrayList<>(parts);
    Collections.reverse(lastFirst);
    lastFirst.forEach(DaemonPart::close);
    redis.close();
  }
}
