package dev.switchback.drill;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.switchback.cli.DrillCommand.Plan;
import dev.switchback.crypto.Digests;
import dev.switchback.daemon.Config;
import dev.switchback.drill.AsyncHttp.Request;
import dev.switchback.files.Resources;
import dev.switchback.harness.Ports;
import dev.switchback.harness.PostgresServer;
import dev.switchback.harness.Scratch;
import dev.switchback.sandbox.Sandbox;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/**
 * The whole system: the sandbox, two instances of the service, Redis, PostgreSQL and two nodes.
 *
 * @param upgraded done once every node runs this version
 */
record Installation(
    Sandbox sandbox,
    Service service,
    List<ServiceInstance> instances,
    BreakableRedis redis,
    PostgresServer postgres,
    List<Node> nodes,
    String token,
    CompletableFuture<Void> upgraded) {
  static Installation start(
      Scratch scratch,
      Sandbox sandbox,
      Service service,
      List<ServiceInstance> instances,
      WebhookReceiver events,
      Plan plan)
      throws IOException {
    PostgresServer postgres = new PostgresServer(scratch);
    BreakableRedis redis = plan.cluster() ? new RedisShards(scratch) : new RedisGroup(scratch);
    List<Integer> ports = List.of(Ports.free(), Ports.free());
    sandbox.sendCallbacksTo("http://127.0.0.1:" + ports.get(0));
    String token = Digests.randomHex(16);

    YAMLMapper yaml = new YAMLMapper();
    ObjectNode settings = (ObjectNode) yaml.readTree(service.configuration());
    yaml.readerForUpdating(settings)
        .readValue(Resources.text(Installation.class, "drill/switchback.yml"));
    for (String section : service.backends().keySet()) {
      settings
          .withObject(section)
          .putPOJO("backend", instances.stream().map(one -> one.url(section)).toList());
    }
    settings.withObjectProperty("gateway").put("mode", plan.observe() ? "observe" : "enforce");
    settings.withObjectProperty("admin").put("token", token);
    settings
        .putPOJO("redis", redis.settings())
        .putPOJO("database", Map.of("url", postgres.url("postgres")));
    settings.withObjectProperty("outbox").putPOJO("webhooks", Map.of("drill", events.settings()));

    List<Node> nodes = new ArrayList<>();
    for (int port : ports) {
      nodes.add(new Node(scratch, "node-" + (nodes.size() + 1), settings, port, plan.release()));
    }
    nodes.forEach(Node::awaitReady);
    CompletableFuture<Void> upgraded =
        plan.release() == null
            ? CompletableFuture.completedFuture(null)
            : new CompletableFuture<>();
    return new Installation(sandbox, service, instances, redis, postgres, nodes, token, upgraded);
  }

  /** By the manual's steps: the leader last, and only then the configuration. */
  void upgrade() {
    nodes.stream().sorted(Comparator.comparing(Node::leads)).toList().forEach(Node::upgrade);
    nodes.forEach(Node::reconfigure);
    upgraded.complete(null);
  }

  Node anyNode(SplittableRandom random) {
    return nodes.get(random.nextInt(nodes.size()));
  }

  Request authorised(Request request) {
    return request.with("Authorization", "Bearer " + token);
  }

  Config config() {
    return nodes.get(0).config();
  }
}
