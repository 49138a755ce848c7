package dev.switchback.sandbox.web;

import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import java.util.function.Consumer;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** An HTTP server that can close its port and open it again. */
public final class Listener implements AutoCloseable {
  private static final int MAX_THREADS = 1000;

  /** {@code bind} is the address to listen on, and {@code host} the name that clients use. */
  public record Address(String bind, String host, int port) {
    public String url() {
      return "http://" + host + ":" + port;
    }
  }

  private final Address address;
  private final Consumer<RoutesConfig> routes;
  private @Nullable Javalin server;

  public Listener(Address address, Consumer<RoutesConfig> routes) {
    this.address = address;
    this.routes = routes;
  }

  public synchronized void open() {
    if (server != null) {
      return;
    }
    server =
        Javalin.create(
                setup -> {
                  setup.startup.showJavalinBanner = false;
                  setup.startup.showOldJavalinVersionWarning = false;
                  setup.startup.startupWatcherEnabled = false;
                  QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, 4);
                  threads.setStopTimeout(0);
                  setup.jetty.threadPool = threads;
                  setup.jetty.addConnector(
                      (jetty, http) ->
                          connector(new ServerConnector(jetty, new HttpConnectionFactory(http))));
                  setup.routes.exception(
                      EofException.class,
                      (e, request) -> request.status(400).result("the body ended early"));
                  routes.accept(setup.routes);
                })
            .start();
  }

  private ServerConnector connector(ServerConnector connector) {
    connector.setAcceptQueueSize(MAX_THREADS);
    connector.setPort(address.port());
    connector.setHost(address.bind());
    return connector;
  }

  public String url() {
    return address.url();
  }

  @Override
  public synchronized void close() {
    if (server != null) {
      server.stop();
      server = null;
    }
  }
}
