package dev.switchback.system.guard;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.RedisServer;
import dev.switchback.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.resps.StreamEntry;

/** Plays seeded histories into the real scripts, and holds them to the table in the manual. */
class StateMachinePropertyTest {
  private static final int HISTORIES = 60;
  private static final int STEPS = 70;

  /** From, sources, statuses; "a>b" means that status a leads to state b. */
  private static final String TABLE =
      """
      IN_FLIGHT | answer | UNKNOWN PENDING SUCCEEDED FAILED CANCELLED RELEASED
      IN_FLIGHT | callback | PENDING SUCCEEDED FAILED CANCELLED
      IN_FLIGHT | report statement operator | SUCCEEDED
      IN_FLIGHT | abort | RELEASED
      UNKNOWN | answer query callback report statement operator | PENDING SUCCEEDED FAILED CANCELLED
      UNKNOWN | close | PENDING SUCCEEDED FAILED CANCELLED>RELEASED
      UNKNOWN | query close | NOT_FOUND>RELEASED
      UNKNOWN | answer operator abort | RELEASED
      PENDING | query close callback report statement operator | SUCCEEDED FAILED CANCELLED
      """;

  private static final Map<List<String>, String> MOVES = readTable();
  private static final List<String> SOURCES =
      words("answer abort query close callback report statement operator");
  private static final List<String> STATUSES =
      words("UNKNOWN PENDING SUCCEEDED FAILED CANCELLED RELEASED NOT_FOUND");
  private static final List<String> OPEN = words("IN_FLIGHT UNKNOWN PENDING");

  private final Set<List<String>> movesSeen = new HashSet<>();

  @Test
  void reorderedRepeatedAndLateObservationsFollowTheTransitionTable() {
    try (RedisServer redis = RedisServer.start("appendonly no")) {
      for (int seed = 0; seed < HISTORIES; seed++) {
        new History(redis, seed).play();
      }
      takeEveryMoveOnce(redis);
    }
    assertThat(movesSeen).isEqualTo(MOVES.keySet());
  }

  /** Chance would leave some cells of the table untried. */
  private void takeEveryMoveOnce(RedisServer redis) {
    History history = new History(redis, -1);
    for (String from : OPEN) {
      for (String source : SOURCES) {
        for (String status : STATUSES) {
          String name = from + source + status;
          Attempt attempt = history.claim(name, name, true);
          history.observe(
              new Observation(attempt, "answer", from.replace("IN_FLIGHT", "NOT_FOUND")));
          history.observe(new Observation(attempt, source, status));
        }
      }
    }
  }

  private static final class Attempt {
    String id;
    String key;
    String order;
    boolean overdue;
    String state = "IN_FLIGHT";
    boolean isRetry;
    boolean isAborted;
    boolean hadConflict;
    boolean inConflict;

    boolean holdsOrder() {
      return OPEN.contains(state) || state.equals("SUCCEEDED") || inConflict;
    }
  }

  private record Observation(Attempt attempt, String source, String status) {}

  private final class History {
    private final RedisServer redis;
    private final Scripts scripts;
    private final int seed;
    private final Random random;
    private final List<Attempt> attempts = new ArrayList<>();
    private final List<Observation> past = new ArrayList<>();
    private final Map<String, JsonNode> journal = new HashMap<>();

    History(RedisServer redis, int seed) {
      this.redis = redis;
      this.seed = seed;
      scripts = new Scripts(redis);
      random = new Random(seed);
      scripts.startAfresh();
    }

    void play() {
      for (int step = 0; step < STEPS; step++) {
        int dice = random.nextInt(100);
        if (attempts.isEmpty() || dice < 30) {
          endLeases();
          int key = random.nextInt(12);
          claim("key" + key, "order" + key % 5, random.nextBoolean());
        } else if (dice < 80 || past.isEmpty()) {
          observe(new Observation(recent(), any(SOURCES), any(STATUSES)));
        } else if (dice < 92) {
          observe(any(past));
        } else if (dice < 97) {
          drain();
        } else {
          loseRedis();
        }
      }
      converge();
    }

    Attempt claim(String key, String order, boolean overdue) {
      boolean keyIsFree =
          attempts.stream()
              .filter(other -> other.key.equals(key))
              .allMatch(other -> other.state.equals("RELEASED") && !other.inConflict);
      boolean orderIsFree =
          attempts.stream()
              .filter(other -> other.order.equals(order))
              .noneMatch(Attempt::holdsOrder);
      Attempt attempt = new Attempt();
      attempt.id = "attempt" + attempts.size();
      attempt.key = key;
      attempt.order = order;
      attempt.overdue = overdue;
      attempt.isRetry =
          attempts.stream().anyMatch(other -> other.order.equals(order) && !other.isAborted);
      long timeout = overdue ? Scripts.LONG_PAST_MS : 600_000;
      String verdict = scripts.claim(attempt.id, key, order, "timeout_ms", timeout);
      List<String> allowed =
          words(keyIsFree ? orderIsFree ? "claimed" : "order_locked" : "repeat conflict");
      assertThat(verdict).as("seed %d: claim of %s", seed, key).isIn(allowed);
      if (verdict.equals("claimed")) {
        attempts.add(attempt);
      }
      return attempt;
    }

    void observe(Observation seen) {
      past.add(seen);
      Attempt attempt = seen.attempt();
      String before = attempt.state;
      expect(seen);
      scripts.observe(
          seen.source(), seen.status(), "attempt", attempt.id, "grace_ms", 1000, "age_ms", 0);
      JsonNode record = scripts.record(attempt.id);
      boolean inConflict = record.has("conflict") && !record.has("conflict_closed_ms");
      assertThat(List.of(record.path("state").asText(), inConflict))
          .as("seed %d: %s by %s while %s", seed, seen.status(), seen.source(), before)
          .isEqualTo(List.of(attempt.state, attempt.inConflict));
    }

    private void expect(Observation seen) {
      Attempt attempt = seen.attempt();
      boolean paid = seen.status().equals("SUCCEEDED");
      boolean wasAsked = words("query close").contains(seen.source());
      boolean orderIsHeld =
          attempts.stream()
              .anyMatch(other -> other.order.equals(attempt.order) && other.holdsOrder());
      List<String> move = List.of(attempt.state, seen.source(), seen.status());
      if (attempt.inConflict && seen.source().equals("operator")) {
        attempt.inConflict = OPEN.contains(seen.status());
        attempt.state = paid ? "SUCCEEDED" : attempt.state;
      } else if (paid && !attempt.holdsOrder() && wasAsked && orderIsHeld) {
        return;
      } else if (paid && !attempt.holdsOrder() && !attempt.hadConflict) {
        attempt.inConflict = true;
        attempt.hadConflict = true;
      } else if (MOVES.containsKey(move) && (attempt.overdue || !needsTheGrace(seen))) {
        attempt.isAborted = seen.source().equals("abort");
        attempt.state = MOVES.get(move);
        movesSeen.add(move);
      }
    }

    /** Here all news is by order, and is asked for at once. */
    private boolean needsTheGrace(Observation seen) {
      Attempt attempt = seen.attempt();
      boolean isBadNewsByOrder =
          !words("answer abort operator").contains(seen.source())
              && !seen.status().equals("SUCCEEDED");
      boolean confirmsAClose =
          List.of(attempt.state, seen.source(), seen.status())
              .equals(words("PENDING close CANCELLED"));
      return seen.status().equals("NOT_FOUND")
          || (attempt.isRetry && isBadNewsByOrder && !confirmsAClose);
    }

    private void endLeases() {
      scripts.run("expire", "limit", 100);
      attempts.stream()
          .filter(attempt -> attempt.overdue && attempt.state.equals("IN_FLIGHT"))
          .forEach(attempt -> attempt.state = "UNKNOWN");
    }

    private void drain() {
      for (StreamEntry entry : scripts.drain()) {
        JsonNode record = Json.tree(entry.getFields().get("record"));
        JsonNode before = journal.put(record.get("attempt").asText(), record);
        assertThat(List.of(record.get("rev").asInt(), entry.getFields().get("from")))
            .as("seed %d: the stream has no gap and no repeat", seed)
            .isEqualTo(
                before == null
                    ? List.of(1, "")
                    : List.of(before.get("rev").asInt() + 1, before.get("state").asText()));
      }
      for (Attempt attempt : attempts) {
        assertThat(redis.client().pttl("hc:pay:attempt:" + attempt.id) > 0)
            .as("seed %d: TTL while %s", seed, attempt.state)
            .isEqualTo(!attempt.state.equals("IN_FLIGHT") && !attempt.inConflict);
      }
    }

    private void loseRedis() {
      drain();
      redis.client().flushAll();
      List<String> records = new ArrayList<>(journal.values().stream().map(Json::write).toList());
      Collections.shuffle(records, random);
      scripts.restoreAndVerify(records);
    }

    /** An operator can always bring everything to an end, and then nothing stays for ever. */
    private void converge() {
      for (Attempt attempt : attempts) {
        observe(new Observation(attempt, "answer", "UNKNOWN"));
        observe(new Observation(attempt, "operator", "CANCELLED"));
      }
      drain();
      for (Attempt attempt : attempts) {
        assertThat(journal.get(attempt.id).get("state").asText())
            .isEqualTo(attempt.state)
            .isNotIn(OPEN);
      }
      Stream<String> lasting =
          redis.client().keys("*").stream().filter(key -> redis.client().pttl(key) < 0);
      assertThat(lasting.filter(key -> !key.startsWith("hc:pay:known:")))
          .as("seed %d", seed)
          .isSubsetOf("hc:pay:check", Scripts.JOURNAL);
    }

    private Attempt recent() {
      int reach = random.nextBoolean() ? Math.min(2, attempts.size()) : attempts.size();
      return attempts.get(attempts.size() - 1 - random.nextInt(reach));
    }

    private <T> T any(List<T> choices) {
      return choices.get(random.nextInt(choices.size()));
    }
  }

  private static Map<List<String>, String> readTable() {
    Map<List<String>, String> moves = new HashMap<>();
    for (String line : TABLE.lines().toList()) {
      String[] cells = line.split(" \\| ", -1);
      for (String source : words(cells[1])) {
        for (String status : words(cells[2])) {
          String[] step = status.split(">", -1);
          moves.put(List.of(cells[0], source, step[0]), step[step.length - 1]);
        }
      }
    }
    return moves;
  }

  private static List<String> words(String text) {
    return List.of(text.split(" ", -1));
  }
}
