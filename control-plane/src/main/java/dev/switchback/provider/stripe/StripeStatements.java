package dev.switchback.provider.stripe;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.config.ProviderConfig;
import dev.switchback.provider.Deadline;
import dev.switchback.provider.Downloads;
import dev.switchback.provider.Fault;
import dev.switchback.provider.Hosts;
import dev.switchback.provider.Provider.Download;
import dev.switchback.provider.ProviderException;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** Stripe hands out no daily file, so this lists a day's balance transactions into one. */
final class StripeStatements {
  /** A charge is about 4 KB, and its metadata may add 27 KB. A page has 100. */
  private static final int MAX_PAGE_BYTES = 16 << 20;

  private static final long FIRST_WAIT_MS = 500;
  private static final long LONGEST_WAIT_MS = 30_000;

  private final StripeApi api;
  private final String orderMetadata;

  StripeStatements(StripeAccount account, ProviderConfig config) {
    api = new StripeApi(new Hosts(config, MAX_PAGE_BYTES), account.secretKey());
    orderMetadata = account.orderMetadata();
  }

  /** Leaves the whole day in the file, or no file: a part would look like a statement. */
  Download fetch(LocalDate day, ZoneId zone, Path file, long maxBytes, Deadline deadline)
      throws ProviderException {
    String list =
        "/v1/balance_transactions?limit=100"
            + parameter("created[gte]", day.atStartOfDay(zone).toEpochSecond())
            + parameter("created[lt]", day.plusDays(1).atStartOfDay(zone).toEpochSecond())
            + parameter("expand[]", "data.source");
    boolean saved = false;
    try {
      try {
        saved = save(list, file, maxBytes, deadline);
        return saved ? Download.SAVED : Download.NO_TRADES;
      } finally {
        if (!saved) {
          Files.deleteIfExists(file);
        }
      }
    } catch (IOException e) {
      throw new ProviderException(
          Fault.INCONCLUSIVE, "cannot write the statement: " + e.getMessage());
    }
  }

  /** Returns whether there was any transaction. */
  private boolean save(String list, Path file, long maxBytes, Deadline deadline)
      throws ProviderException, IOException {
    try (CSVPrinter csv =
        new CSVPrinter(
            new OutputStreamWriter(Files.newOutputStream(file), UTF_8), CSVFormat.RFC4180)) {
      csv.printRecord(StripeLine.header(orderMetadata));
      // A page that overlaps shows in the one before, and a circle in the cursors.
      Set<String> cursors = new HashSet<>();
      Set<String> before = Set.of();
      String after = "";
      while (true) {
        JsonNode page =
            page(after.isEmpty() ? list : list + parameter("starting_after", after), deadline);
        Set<String> ids = new HashSet<>();
        for (JsonNode transaction : StripeApi.data(page)) {
          after = transaction.path("id").asText("");
          if (after.isEmpty()) {
            throw new ProviderException(Fault.DOWN, "a balance transaction has no id");
          }
          if (!ids.add(after) || before.contains(after) || cursors.contains(after)) {
            throw new ProviderException(Fault.DOWN, "the list repeats a balance transaction");
          }
          csv.printRecord(StripeLine.of(transaction, orderMetadata));
        }
        csv.flush();
        Downloads.requireWithin(Files.size(file), maxBytes);
        if (!hasMore(page)) {
          return !after.isEmpty();
        }
        cursors.add(after);
        before = ids;
      }
    }
  }

  private static boolean hasMore(JsonNode page) throws ProviderException {
    JsonNode more = page.path("has_more");
    if (!more.isBoolean() || (more.asBoolean() && page.path("data").isEmpty())) {
      throw new ProviderException(Fault.DOWN, "a page does not say where the list goes on");
    }
    return more.asBoolean();
  }

  /** Waits out a rate limit, since starting over would cost every page again. */
  private JsonNode page(String request, Deadline deadline) throws ProviderException {
    for (long waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
      try {
        return api.get(request, deadline);
      } catch (ProviderException e) {
        if (e.fault() != Fault.RATE_LIMITED
            || deadline.remaining().compareTo(Duration.ofMillis(waitMs)) <= 0) {
          throw e;
        }
      }
      sleep(waitMs);
    }
  }

  private static void sleep(long millis) throws ProviderException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw ProviderException.interrupted();
    }
  }

  private static String parameter(String name, Object value) {
    return "&" + StripeApi.encode(name) + "=" + StripeApi.encode(value.toString());
  }
}
