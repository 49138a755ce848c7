package dev.switchback.drill;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.switchback.config.Config;
import dev.switchback.crypto.Digests;
import dev.switchback.files.Resources;
import dev.switchback.sandbox.Sandbox;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The whole system: the sandbox, Redis under Sentinel, PostgreSQL and two sites. */
record Rig(Sandbox sandbox, RedisGroup redis, Postgres postgres, List<Site> sites, String token) {
  static Rig start(Yard yard, Sandbox sandbox, EventSink events, Class<?> mainClass, Plan plan)
      throws IOException {
    Postgres postgres = new Postgres(yard);
    RedisGroup redis = new RedisGroup(yard);
    List<Integer> ports = List.of(yard.freePort(), yard.freePort());
    sandbox.sendCallbacksTo("http://127.0.0.1:" + ports.get(0));
    String token = Digests.randomHex(16);

    YAMLMapper yaml = new YAMLMapper();
    ObjectNode settings = (ObjectNode) yaml.readTree(sandbox.switchbackConfig());
    yaml.readerForUpdating(settings).readValue(Resources.text("drill/switchback.yml"));
    settings
        .withObjectProperty("gateway")
        .put("backend", sandbox.shopUrl())
        .put("mode", plan.observe() ? "observe" : "enforce");
    settings.withObjectProperty("admin").put("token", token);
    settings.putPOJO("redis", redis.settings()).putPOJO("database", postgres.settings());
    settings.withObjectProperty("outbox").putPOJO("webhooks", Map.of("drill", events.settings()));

    List<Site> sites = new ArrayList<>();
    for (int port : ports) {
      sites.add(new Site(yard, "site-" + (sites.size() + 1), mainClass, settings, port));
    }
    sites.forEach(Site::awaitReady);
    return new Rig(sandbox, redis, postgres, sites, token);
  }

  Config config() {
    return sites.get(0).config();
  }
}
