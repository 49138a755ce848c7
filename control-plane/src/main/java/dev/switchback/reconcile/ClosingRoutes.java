package dev.switchback.reconcile;

import static dev.switchback.reconcile.ReconciliationRoutes.DAY;
import static io.javalin.http.HandlerType.POST;

import dev.switchback.Refusal;
import dev.switchback.files.ScratchFolder;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import dev.switchback.statement.Notation;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.LocalDate;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** Closes a day: runs it, from an upload or from its source, and accepts its differences. */
final class ClosingRoutes {
  /** Each holds a thread, and a file of up to {@code max_size}, while it awaits its turn. */
  private static final int MOST_AT_ONCE = 4;

  private static final int MAX_REASON_LENGTH = 500;

  private record Acceptance(@Nullable Long id, @Nullable String reason) {}

  private final SqlRuns runs;
  private final Desk desk;
  private final Clock clock;
  private final Semaphore places = new Semaphore(MOST_AT_ONCE);

  ClosingRoutes(SqlRuns runs, Desk desk, Clock clock) {
    this.runs = runs;
    this.desk = desk;
    this.clock = clock;
  }

  void addTo(Routes routes) {
    routes.secured(POST, DAY + "/statement", Scope.MONEY, bounded(this::upload));
    routes.secured(POST, DAY + "/run", Scope.MONEY, bounded(this::fetch));
    routes.secured(POST, DAY + "/accept", Scope.MONEY, this::accept);
  }

  private Handler bounded(Handler handler) {
    return request -> {
      if (!places.tryAcquire()) {
        throw new ApiProblem(429, MOST_AT_ONCE + " runs are under way; try again when one ends");
      }
      try {
        handler.handle(request);
      } finally {
        places.release();
      }
    };
  }

  /** The run begins once the whole file is here, and then ends whether or not its caller waits. */
  private void upload(Context request) throws IOException {
    Inputs.allowOnly(request, "charset");
    Charset charset = Inputs.parameter(request, "charset", Notation::charsetNamed);
    StatementDay day = day(request).readAs(charset);
    if (request.isMultipart()) {
      throw new ApiProblem(415, "send the file itself as the body, not a form");
    }
    try (ScratchFolder scratch = ScratchFolder.create("switchback-upload")) {
      Path file = scratch.path().resolve("statement");
      save(request, file, day.config().maxSize());
      Runs.Stored made =
          desk.run(day, StatementSource.file(file, "the uploaded file"), Routes.actor(request));
      if (!made.run().status().compared()) {
        // Its day may be mistyped, and would then stand as failed for ever.
        runs.discard(made.id());
      }
      answer(request, made);
    }
  }

  private static void save(Context request, Path file, long maxSize) throws IOException {
    if (request.req().getContentLengthLong() <= maxSize) {
      InputStream body =
          BoundedInputStream.builder()
              .setInputStream(request.req().getInputStream())
              .setMaxCount(maxSize + 1)
              .get();
      if (Files.copy(body, file) <= maxSize) {
        return;
      }
    }
    throw new ApiProblem(
        413, "the file is over the limit of " + maxSize + " bytes (statement.max_size)");
  }

  private void fetch(Context request) {
    Inputs.allowOnly(request);
    StatementDay day = day(request);
    String none = day.channel() + " has no provider and no statement.folder; upload its statement";
    StatementSource source = desk.source(day.channel()).orElseThrow(() -> new Refusal(none));
    answer(request, desk.run(day, source, Routes.actor(request)));
  }

  private void answer(Context request, Runs.Stored made) {
    Run run = made.run();
    if (!run.status().compared()) {
      throw new ApiProblem(run.status() == Run.Status.FAILED ? 422 : 409, run.cause());
    }
    boolean isStored = !runs.discardIfUnseen(made.id());
    JsonBodies.answer(request, 200, ReconciliationRoutes.document(made).put("stored", isStored));
  }

  private void accept(Context request) throws IOException {
    String channel = ReconciliationRoutes.channel(request);
    LocalDate date = ReconciliationRoutes.date(request);
    Acceptance body = JsonBodies.read(request, Acceptance.class);
    String reason =
        Inputs.required("reason", Inputs.line("reason", body.reason(), MAX_REASON_LENGTH));
    if (body.id() == null) {
      throw new ApiProblem(400, "id is required: that of the run whose differences you saw");
    }
    Runs.Stored last =
        runs.find(channel, date).orElseThrow(() -> ReconciliationRoutes.noRun(channel, date));
    if (body.id() != last.id()) {
      throw new Refusal(Runs.REPLACED);
    }
    if (last.run().accepted() != null) {
      throw new Refusal(last.run().accepted().by() + " has accepted this run already");
    }
    var acceptance = new Run.Acceptance(Routes.actor(request), clock.instant(), reason);
    JsonBodies.answer(request, 200, ReconciliationRoutes.document(runs.accept(last, acceptance)));
  }

  private StatementDay day(Context request) {
    String channel = ReconciliationRoutes.channel(request);
    return desk.day(channel, ReconciliationRoutes.date(request))
        .orElseThrow(
            () ->
                new ApiProblem(404, "channels.%s.statement is not configured".formatted(channel)));
  }
}
