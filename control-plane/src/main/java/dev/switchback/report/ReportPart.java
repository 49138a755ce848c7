package dev.switchback.report;

import static io.javalin.http.HandlerType.GET;

import dev.switchback.config.Values;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Days;
import dev.switchback.http.Freshness;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import dev.switchback.incident.Incidents;
import dev.switchback.part.DaemonContext;
import dev.switchback.part.DaemonPart;
import dev.switchback.payment.Commits;
import dev.switchback.payment.PaymentRoutes;
import dev.switchback.sql.Database;
import dev.switchback.sql.Replica;
import io.javalin.http.Context;
import java.time.Clock;
import java.util.List;

/** Answers what each channel took on each day, and what each incident cost. */
public final class ReportPart implements DaemonPart {
  private enum Format {
    JSON,
    CSV
  }

  private final Clock clock;
  private final Commits commits;
  private final Database database;
  private final Turns turns = new Turns();
  private final Reporter reporter;
  private volatile ReportSetup setup;

  public ReportPart(
      DaemonContext context, Commits commits, Incidents incidents, ReportSetup setup) {
    clock = context.clock();
    this.commits = commits;
    database = context.database();
    reporter = new Reporter(new SqlBooks(database), incidents, turns);
    this.setup = setup;
  }

  public void reconfigure(ReportSetup next) {
    setup = next;
  }

  @Override
  public void addRoutes(Routes routes) {
    routes.secured(GET, "/v1/report", Scope.READ, request -> turns.admit(() -> answer(request)));
  }

  private void answer(Context request) {
    Inputs.allowOnly(request, "from", "to", "zone", "format", "incidents");
    Days days = Days.of(request);
    Period period = Inputs.built(() -> Period.of(days, clock.instant()));
    boolean isCsv = Inputs.parameter(request, "format", Values.choice(Format.class)) == Format.CSV;
    boolean ofIncidents = Inputs.flag(request, "incidents");
    if (ofIncidents && !isCsv) {
      throw new ApiProblem(400, "incidents=true goes with format=csv; JSON always has them");
    }
    boolean journalHasAll = PaymentRoutes.tryToCatchUp(commits);
    Freshness freshness =
        Freshness.of(journalHasAll, database.replica().map(Replica::lag).orElse(null));
    if (isCsv) {
      ReportCsv csv = new ReportCsv(period, freshness.current());
      String table =
          ofIncidents
              ? csv.incidents(reporter.incidents(period))
              : csv.channels(reporter.channels(period, setup));
      freshness.tellOfReplica(request);
      request.contentType("text/csv; charset=utf-8").result(table);
    } else {
      List<ChannelDays> figures = reporter.channels(period, setup);
      ApprovalGains gains = reporter.gains(period, setup);
      JsonBodies.answer(
          request,
          200,
          ReportJson.of(period, freshness, figures, gains, reporter.incidents(period)));
    }
  }
}
