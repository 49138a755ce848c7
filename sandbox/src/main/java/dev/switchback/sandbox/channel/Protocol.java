package dev.switchback.sandbox.channel;

import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.util.List;
import java.util.function.Function;

/** A wire protocol over a channel's books. */
public interface Protocol {
  record Endpoint(HandlerType method, String path, Function<Context, Reply> answer) {}

  /** The faults that a channel reports, each protocol in its own words. */
  enum Failure {
    ERROR(Fault.ERROR),
    ERROR_IN_200(Fault.ERROR_IN_200),
    WRONG_CREDENTIALS(Fault.WRONG_CREDENTIALS),
    RATE_LIMIT(Fault.RATE_LIMIT);

    final Fault fault;

    Failure(Fault fault) {
      this.fault = fault;
    }
  }

  List<Endpoint> endpoints();

  Reply failure(Context request, Failure failure);

  Reply refusal(Context request, Refused refused);
}
