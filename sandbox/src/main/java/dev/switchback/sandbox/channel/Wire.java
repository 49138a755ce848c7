package dev.switchback.sandbox.channel;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.switchback.sandbox.channel.Protocol.Endpoint;
import dev.switchback.sandbox.channel.Protocol.Failure;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;

/** Carries requests to a protocol and its replies back, with the channel's faults in between. */
final class Wire {
  private static final Duration SLOWNESS = Duration.ofSeconds(2);
  private static final Duration LONGEST_HANG = Duration.ofSeconds(60);

  private final Faults faults;
  private final AtomicLong calls = new AtomicLong();
  private final AtomicLong unlanded = new AtomicLong();

  Wire(Faults faults) {
    this.faults = faults;
  }

  long calls() {
    return calls.get();
  }

  long unlanded() {
    return unlanded.get();
  }

  /** A backup host shares the channel's troubles, except those of the network. */
  void mount(RoutesConfig routes, List<Protocol> protocols, boolean isBackup) {
    for (Protocol protocol : protocols) {
      for (Endpoint endpoint : protocol.endpoints()) {
        routes.addHttpHandler(
            endpoint.method(),
            endpoint.path(),
            request -> {
              calls.incrementAndGet();
              // Read now: a slow channel carries out a request whose sender has long gone.
              request.bodyAsBytes();
              EndPoint connection = connection(request);
              CompletableFuture<?> handled = receive(request, protocol, endpoint, isBackup);
              if (!handled.isDone()) {
                request.future(() -> whileOpen(handled, connection));
              } else {
                handled.join();
              }
            });
      }
    }
  }

  /** Javalin loops for ever on a request that completes after its server has stopped. */
  private static CompletableFuture<?> whileOpen(CompletableFuture<?> handled, EndPoint connection) {
    return handled
        .handle((result, failure) -> connection.isOpen())
        .thenCompose(open -> open ? handled.thenRun(() -> {}) : new CompletableFuture<>());
  }

  private CompletableFuture<?> receive(
      Context request, Protocol protocol, Endpoint endpoint, boolean isBackup) {
    if (!isBackup && faults.strikes(Fault.HANG)) {
      return hang(request);
    }
    if (request.method().equals(HandlerType.POST) && faults.strikes(Fault.DROP_AND_CHARGE)) {
      // The request must stay readable, so only our side of the connection ends.
      connection(request).shutdownOutput();
      unlanded.incrementAndGet();
      return after(SLOWNESS)
          .thenRun(() -> answer(request, protocol, endpoint))
          .whenComplete((result, failure) -> unlanded.decrementAndGet());
    }
    Duration delay = faults.strikes(Fault.SLOW) ? SLOWNESS : Duration.ZERO;
    return after(delay).thenCompose(unused -> send(request, answer(request, protocol, endpoint)));
  }

  private Reply answer(Context request, Protocol protocol, Endpoint endpoint) {
    for (Failure failure : Failure.values()) {
      if (faults.strikes(failure.fault)) {
        return protocol.failure(request, failure);
      }
    }
    try {
      return endpoint.answer().apply(request);
    } catch (Refused refused) {
      return protocol.refusal(request, refused);
    } catch (IllegalArgumentException malformed) {
      return protocol.refusal(
          request, new Refused(Refused.Reason.INVALID, "malformed: " + malformed.getMessage()));
    }
  }

  private CompletableFuture<Void> send(Context request, Reply reply) {
    if (reply.isCreate() && faults.strikes(Fault.CHARGE_AND_HANG)) {
      return hang(request);
    }
    if (reply.isCreate() && faults.strikes(Fault.CHARGE_AND_DROP)) {
      connection(request).close();
    } else {
      reply.headers().forEach(request::header);
      request.status(reply.status()).result(reply.body());
    }
    return completedFuture(null);
  }

  private static CompletableFuture<Void> hang(Context request) {
    return after(LONGEST_HANG).thenRun(connection(request)::close);
  }

  private static EndPoint connection(Context request) {
    return ServletContextRequest.getServletContextRequest(request.req())
        .getConnectionMetaData()
        .getConnection()
        .getEndPoint();
  }

  private static CompletableFuture<Void> after(Duration delay) {
    return delay.isZero()
        ? completedFuture(null)
        : CompletableFuture.runAsync(
            () -> {}, CompletableFuture.delayedExecutor(delay.toMillis(), MILLISECONDS));
  }
}
