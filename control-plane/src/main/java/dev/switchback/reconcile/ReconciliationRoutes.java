package dev.switchback.reconcile;

import static io.javalin.http.HandlerType.GET;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.config.Values;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import dev.switchback.json.Json;
import io.javalin.http.Context;
import java.time.LocalDate;
import java.util.Map;

/** Shows the stored runs of reconciliation. */
record ReconciliationRoutes(SqlRuns runs) {

  void addTo(Routes routes) {
    routes.secured(GET, "/v1/reconciliations", Scope.READ, this::list);
    routes.secured(GET, "/v1/reconciliations/{channel}/{date}", Scope.READ, this::show);
  }

  private void list(Context request) {
    JsonBodies.answer(request, 200, Map.of("runs", runs.list(limit(request))));
  }

  private void show(Context request) {
    String channel =
        Inputs.required("channel", Inputs.name("channel", request.pathParam("channel")));
    LocalDate date = Inputs.parsed("date", request.pathParam("date"), Values::day);
    int limit = limit(request);
    Runs.Stored stored =
        runs.find(channel, date)
            .orElseThrow(() -> new ApiProblem(404, "no run of %s on %s".formatted(channel, date)));
    ObjectNode document = Json.MAPPER.valueToTree(stored.run());
    runs.forEachDifference(stored.id(), limit, document.putArray("differences")::addPOJO);
    JsonBodies.answer(request, 200, document);
  }

  private static int limit(Context request) {
    Inputs.allowOnly(request, "limit");
    return Inputs.limit(request);
  }
}
