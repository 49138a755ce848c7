package dev.switchback.payment;

import static io.javalin.http.HandlerType.GET;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.switchback.Unavailable;
import dev.switchback.config.Values;
import dev.switchback.http.ApiProblem;
import dev.switchback.http.Days;
import dev.switchback.http.Download;
import dev.switchback.http.Freshness;
import dev.switchback.http.Inputs;
import dev.switchback.http.JsonBodies;
import dev.switchback.http.Routes;
import dev.switchback.http.Scope;
import dev.switchback.payment.PaymentFilter.By;
import dev.switchback.payment.PaymentFilter.Name;
import dev.switchback.sql.Replica;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisException;

/** Looks into the journal, for operators. */
public record PaymentRoutes(
    SqlHistories primary,
    BooleanSupplier isIndexing,
    Commits commits,
    Download download,
    Clock clock) {
  private static final int MOST_COUNTED = 10_000;
  private static final List<String> FILTERS =
      List.of(
          "kind q order identity state channel conflict from to zone newer_than older_than primary"
              .split(" "));

  /**
   * One page of a list.
   *
   * @param next the {@code after} of the next page, if there is one
   * @param total on all pages
   * @param totalCapped there are more than {@code total}
   * @param q the name that was looked for, without what was pasted around it
   * @param indexing older payments may not be found by their transaction number yet
   */
  private record Page(
      List<PaymentHistory> payments,
      @JsonUnwrapped Freshness freshness,
      @Nullable String next,
      int total,
      @Nullable Boolean totalCapped,
      @Nullable String q,
      @Nullable Boolean indexing) {}

  /** Where one request reads. */
  private record Reading(Histories histories, Freshness freshness) {}

  public void addTo(Routes routes) {
    routes.secured(GET, "/v1/payments", Scope.READ, this::list);
    // Before the route that would take "export" for an attempt.
    routes.secured(GET, "/v1/payments/export", Scope.READ, this::export);
    routes.secured(GET, "/v1/payments/{attempt}", Scope.READ, this::show);
  }

  private void list(Context request) {
    Inputs.allowOnly(
        request,
        Stream.concat(FILTERS.stream(), Stream.of("after", "limit")).toArray(String[]::new));
    int limit = Inputs.limit(request);
    Reading reading = readingOfList(request, tryToCatchUp(commits));
    Histories histories = reading.histories();
    String term = term(request, histories);
    PaymentFilter filter = filter(request, term);
    Slice.Place after = place(Inputs.parameter(request, "after"), histories);
    List<PaymentHistory> found = histories.list(filter, new Slice(true, after, limit + 1));
    boolean hasMore = found.size() > limit;
    int total =
        after == null && !hasMore ? found.size() : histories.count(filter, MOST_COUNTED + 1);
    JsonBodies.answer(
        request,
        200,
        new Page(
            hasMore ? found.subList(0, limit) : found,
            reading.freshness(),
            hasMore ? found.get(limit - 1).payment().attempt() : null,
            Math.min(total, MOST_COUNTED),
            total > MOST_COUNTED ? true : null,
            term,
            (term != null && isIndexing.getAsBoolean()) ? true : null));
  }

  private Reading reading(Context request, boolean journalHasAll) {
    Optional<Replica> replica = primary.database().replica();
    if (Inputs.flag(request, "primary") || replica.isEmpty()) {
      return new Reading(primary, Freshness.of(journalHasAll, null));
    }
    return new Reading(primary.onReplica(), Freshness.of(journalHasAll, replica.get().lag()));
  }

  /** A name costs the primary a few rows, and support must find an order without the replica. */
  private Reading readingOfList(Context request, boolean journalHasAll) {
    try {
      return reading(request, journalHasAll);
    } catch (Unavailable e) {
      if (spellings(request).isEmpty() && Inputs.parameter(request, "order") == null) {
        throw e;
      }
      return new Reading(primary, Freshness.of(journalHasAll, null));
    }
  }

  private static Slice.@Nullable Place place(@Nullable String attempt, Histories histories) {
    return attempt == null
        ? null
        : histories
            .placeOf(attempt)
            .orElseThrow(() -> new ApiProblem(400, "after: no such attempt"));
  }

  private void export(Context request) throws IOException {
    Inputs.allowOnly(request, FILTERS.toArray(String[]::new));
    boolean journalHasAll = tryToCatchUp(commits);
    Reading reading = reading(request, journalHasAll);
    if (!journalHasAll) {
      request.header(Download.WARNING, whatMayBeMissing());
    }
    reading.freshness().tellOfReplica(request);
    Histories histories = reading.histories();
    PaymentFilter filter = filter(request, term(request, histories));
    Days days = Days.of(request);
    String name =
        Stream.of("payments", days.from(), days.to())
            .filter(Objects::nonNull)
            .map(Object::toString)
            .collect(Collectors.joining("_", "", ".csv"));
    download.csv(
        request, name, out -> new PaymentExport(histories, days.zone()).write(filter, out));
  }

  /** A journal that was put back from a backup may lack far more than the latest changes. */
  private String whatMayBeMissing() {
    try {
      commits.requireNothingLost();
      return "the journal is behind Redis, so the latest changes may be missing";
    } catch (JedisException e) {
      return "Redis does not answer, so the latest changes may be missing";
    }
  }

  private static List<String> spellings(Context request) {
    if (request.queryParams("q").size() > 1) {
      throw new ApiProblem(400, "q is given twice");
    }
    return SearchTerm.spellings(requireNonNullElse(request.queryParam("q"), ""));
  }

  /** The most literal spelling that names anything, whatever the other filters say. */
  private static @Nullable String term(Context request, Histories histories) {
    List<String> spellings = spellings(request);
    if (spellings.isEmpty()) {
      return null;
    }
    String barest = Inputs.name("q", spellings.get(spellings.size() - 1));
    return spellings.subList(0, spellings.size() - 1).stream()
        .filter(spelling -> histories.count(PaymentFilter.named(By.ANYTHING, spelling), 1) > 0)
        .findFirst()
        .orElse(barest);
  }

  private PaymentFilter filter(Context request, @Nullable String term) {
    List<Name> names = new ArrayList<>();
    if (term != null) {
      names.add(new Name(By.ANYTHING, term));
    }
    String order = Inputs.parameter(request, "order");
    if (order != null) {
      names.add(new Name(By.ORDER, order));
    }
    Days days = Days.of(request);
    Instant now = clock.instant();
    Function<String, Instant> ago = age -> now.minus(Values.durationOrZero(age));
    Instant newerThan = Inputs.parameter(request, "newer_than", ago);
    Instant olderThan =
        Inputs.parameter(request, "older_than", ago.andThen(at -> at.plusMillis(1)));
    return new PaymentFilter(
        requireNonNullElse(
            Inputs.parameter(request, "kind", anyOf(AttemptKind.class)),
            Set.of(AttemptKind.PAYMENT)),
        names,
        Inputs.parameter(request, "identity"),
        requireNonNullElse(Inputs.parameter(request, "state", anyOf(PaymentState.class)), Set.of()),
        Inputs.parameter(request, "channel"),
        Inputs.flag(request, "conflict"),
        Stream.of(days.start(), newerThan)
            .filter(Objects::nonNull)
            .max(Comparator.naturalOrder())
            .orElse(null),
        Stream.of(days.end(), olderThan)
            .filter(Objects::nonNull)
            .min(Comparator.naturalOrder())
            .orElse(null));
  }

  private static <E extends Enum<E>> Function<String, Set<E>> anyOf(Class<E> type) {
    return list ->
        Arrays.stream(list.split(",")).map(Values.choice(type)).collect(Collectors.toSet());
  }

  /** Operators need the journal most when something else is broken. */
  public static boolean tryToCatchUp(Commits commits) {
    try {
      commits.catchUpBriefly();
      return true;
    } catch (Unavailable | JedisException e) {
      return false;
    }
  }

  private void show(Context request) {
    String attempt =
        Inputs.required("attempt", Inputs.name("attempt", request.pathParam("attempt")));
    tryToCatchUp(commits);
    JsonBodies.answer(
        request,
        200,
        primary
            .of(attempt)
            .orElseThrow(
                () -> new ApiProblem(404, "no such attempt; find a key with /v1/payments?q=KEY")));
  }
}
