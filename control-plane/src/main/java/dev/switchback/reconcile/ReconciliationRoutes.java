package dev.switchback.reconcile;

import static io.javalin.http.HandlerType.GET;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.Refusal;
import dev.switchback.config.Values;
import dev.switchback.files.ScratchFolder;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Days;
import dev.switchback.http.Download;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import dev.switchback.json.Json;
import dev.switchback.sql.Database;
import dev.switchback.statement.StatementConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Shows the stored runs of reconciliation. */
record ReconciliationRoutes(
    Database database, Desk desk, Download download, SqlDifferencePages pages) {
  static final String DAY = "/v1/reconciliations/{channel}/{date}";

  private record Listing(List<ObjectNode> runs, long total, List<Channel> channels) {}

  private record Channel(String name, @Nullable String source, String timeZone, long maxSize) {}

  void addTo(Routes routes) {
    routes.secured(GET, "/v1/reconciliations", Scope.READ, this::list);
    routes.secured(GET, DAY, Scope.READ, this::show);
    routes.secured(GET, DAY + "/export", Scope.READ, this::export);
  }

  private void list(Context request) {
    Inputs.allowOnly(request, "channel", "from", "to", "status", "open", "offset", "limit");
    Days days = Days.of(request);
    var filter =
        new SqlRunList.Filter(
            Inputs.parameter(request, "channel"),
            days.from(),
            days.to(),
            Inputs.parameter(request, "status", Values.choice(Run.Status.class)),
            Inputs.flag(request, "open"));
    var page = new SqlRunList(database).list(filter, offset(request), Inputs.limit(request));
    List<ObjectNode> runs = page.runs().stream().map(one -> document(named(one))).toList();
    List<Channel> channels =
        desk.statements().entrySet().stream()
            .map(entry -> channel(entry.getKey(), entry.getValue()))
            .toList();
    JsonBodies.answer(request, 200, new Listing(runs, page.total(), channels));
  }

  private Channel channel(String name, StatementConfig config) {
    String source = config.daily().folder() != null ? "folder" : "provider";
    return new Channel(
        name,
        desk.source(name).isPresent() ? source : null,
        config.timeZone().getId(),
        config.maxSize());
  }

  private void show(Context request) {
    Inputs.allowOnly(request, "id", "kind", "offset", "limit");
    var kind = Inputs.parameter(request, "kind", Values.choice(Difference.Kind.class));
    int offset = offset(request);
    int limit = Inputs.limit(request);
    Runs.Stored stored = find(request);
    Map<Difference.Kind, Breakdown.OfKind> byKind = pages.byKind(stored);
    long total =
        byKind.entrySet().stream()
            .filter(entry -> kind == null || kind == entry.getKey())
            .mapToLong(entry -> entry.getValue().count())
            .sum();
    JsonBodies.answer(
        request,
        200,
        document(stored)
            .putPOJO("by_kind", byKind)
            .put("total", total)
            .putPOJO("differences", pages.page(stored, kind, total, offset, limit)));
  }

  private void export(Context request) throws IOException {
    Inputs.allowOnly(request, "id");
    Runs.Stored stored = find(request);
    if (!stored.run().status().compared()) {
      throw new Refusal("the run compared nothing: " + stored.run().detail());
    }
    download.csv(request, "differences-" + stored.run().date() + ".csv", out -> write(stored, out));
  }

  /** By way of a file, so that a slow reader keeps no transaction open. */
  private void write(Runs.Stored stored, Appendable out) {
    try (ScratchFolder scratch = ScratchFolder.create("switchback-differences")) {
      Path file = scratch.path().resolve("differences.csv");
      try (Writer spool = Files.newBufferedWriter(file)) {
        SqlDifferences.browsed(database, stored)
            .forEach(new DifferenceSheet(stored.run(), spool)::add);
      }
      try (Reader spooled = Files.newBufferedReader(file)) {
        IOUtils.copy(spooled, out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Runs.Stored find(Context request) {
    String channel = channel(request);
    LocalDate date = date(request);
    Integer id = Inputs.parameter(request, "id", Values.integer(1, Integer.MAX_VALUE));
    Runs.Stored stored =
        new SqlRunList(database).find(channel, date).orElseThrow(() -> noRun(channel, date));
    if (id != null && id != stored.id()) {
      throw new Refusal(Runs.REPLACED);
    }
    return named(stored);
  }

  private Runs.Stored named(Runs.Stored stored) {
    Run run = stored.run();
    return desk.day(run.channel(), run.date()).map(stored::under).orElse(stored);
  }

  static ObjectNode document(Runs.Stored stored) {
    return Json.MAPPER.<ObjectNode>valueToTree(stored.run()).put("id", stored.id());
  }

  static ApiProblem noRun(String channel, LocalDate date) {
    return new ApiProblem(404, "no run of %s on %s".formatted(channel, date));
  }

  static String channel(Context request) {
    return Inputs.required("channel", Inputs.name("channel", request.pathParam("channel")));
  }

  static LocalDate date(Context request) {
    return Inputs.parsed("date", request.pathParam("date"), Values::day);
  }

  private static int offset(Context request) {
    return requireNonNullElse(
        Inputs.parameter(request, "offset", Values.integer(0, Integer.MAX_VALUE)), 0);
  }
}
