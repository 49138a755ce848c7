package dev.switchback.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Accounts, transfers and holds over HTTP. */
record LedgerRoutes(
    BooleanSupplier enabled, SqlAccounts accounts, SqlTransfers transfers, SqlHolds holds) {

  void addTo(Routes routes) {
    routes.secured(HandlerType.POST, "/v1/accounts", Scope.MONEY, ifEnabled(this::open));
    routes.secured(
        HandlerType.GET,
        "/v1/accounts/{id}",
        Scope.READ,
        ifEnabled(request -> JsonBodies.answer(request, 200, accounts.balance(id(request)))));
    routes.secured(HandlerType.POST, "/v1/transfers", Scope.MONEY, ifEnabled(this::transfer));
    routes.secured(HandlerType.POST, "/v1/holds", Scope.MONEY, ifEnabled(this::hold));
    routes.secured(
        HandlerType.GET,
        "/v1/holds/{id}",
        Scope.READ,
        ifEnabled(request -> JsonBodies.answer(request, 200, holds.find(id(request)))));
  }

  private Handler ifEnabled(Handler handler) {
    return request -> {
      if (!enabled.getAsBoolean()) {
        throw new ApiProblem(404, "the ledger is off; set ledger.enabled to true");
      }
      try {
        handler.handle(request);
      } catch (LedgerRefusal refusal) {
        throw new ApiProblem(refusal.reason().status(), String.valueOf(refusal.getMessage()));
      }
    };
  }

  private void open(Context request) throws IOException {
    var account = LedgerBodies.account(JsonBodies.read(request, JsonNode.class));
    int status = accounts.open(account) ? 201 : 200;
    JsonBodies.answer(request, status, accounts.balance(account.id()));
  }

  private void transfer(Context request) throws IOException {
    var leg = LedgerBodies.leg(JsonBodies.read(request, JsonNode.class));
    answer(request, transfers.transfer(key(request), leg, Routes.actor(request)));
  }

  private void hold(Context request) throws IOException {
    var hold = LedgerBodies.hold(JsonBodies.read(request, JsonNode.class));
    answer(request, holds.place(key(request), hold.paymentKey(), hold.identity(), hold.legs()));
  }

  private static String id(Context request) {
    return request.pathParam("id");
  }

  private static String key(Context request) {
    List<String> keys = Collections.list(request.req().getHeaders("Idempotency-Key"));
    String key = keys.size() == 1 ? keys.get(0).replaceFirst("^\"(.*)\"$", "$1") : "";
    if (key.isEmpty() || key.length() > 255) {
      throw new ApiProblem(400, "send one Idempotency-Key header of 1 to 255 characters");
    }
    return key;
  }

  private static void answer(Context request, SqlRequests.Answer answer) {
    if (answer.replayed()) {
      request.header("Idempotent-Replayed", "true");
    }
    if (answer.isRefusal()) {
      throw new ApiProblem(answer.status(), answer.body());
    }
    request
        .status(answer.status())
        .contentType("application/json; charset=utf-8")
        .result(answer.body());
  }
}
