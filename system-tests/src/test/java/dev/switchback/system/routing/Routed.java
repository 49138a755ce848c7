package dev.switchback.system.routing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Program;
import dev.switchback.redis.Redis;
import dev.switchback.redis.Script;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Stack;
import java.util.Set;
import java.util.TreeSet;

/** What a node's users can see of its routing. */
public final class Routed {
  private static final int REQUESTS = 24;

  private Routed() {}

  /** The channels that a run of requests goes to. Each has a connection, and so any worker. */
  public static Set<String> channels(Stack node) {
    Set<String> channels = new TreeSet<>();
    for (int i = 0; i < REQUESTS; i++) {
      Answer answer = Http.raw(node.gatewayPort(), "GET /quote HTTP/1.1\r\nHost: shop\r\n\r\n");
      assertThat(answer.status()).as(answer.text()).isEqualTo(200);
      channels.add(answer.header("X-Payment-Channel"));
    }
    return channels;
  }

  public static Program.Result run(Stack node, String... arguments) {
    Program.Result result = node.cli(arguments);
    assertThat(result.exit()).as(result.err()).isZero();
    return result;
  }

  public static JsonNode status(Stack node) {
    return run(node, "status", "--json").json();
  }

  public static JsonNode channel(Stack node, String name) {
    return named(status(node).path("channels"), name);
  }

  public static JsonNode route(Stack node, String name) {
    return named(status(node).path("routes"), name);
  }

  private static JsonNode named(JsonNode list, String name) {
    return list.valueStream()
        .filter(item -> item.path("name").asText().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** One heartbeat of a further gateway, with these metrics. */
  public static void reportAsGateway(Stack node, String metrics) {
    try (Redis redis = Redis.connect(node.config().redis())) {
      redis.run(
          Script.load("routing/sync"),
          "gateways",
          "{\"name\": \"other:8080\", \"epoch\": 0, \"version\": 0}",
          metrics);
    }
  }

  public static String state(Stack node, String name) {
    return channel(node, name).path("state").asText();
  }
}
