package dev.switchback.payment;

import dev.switchback.config.Finding;
import dev.switchback.redis.Redis;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;

/** Whether a Redis is set up to keep every claim that it has confirmed. */
record RedisDurability(Redis redis) {

  List<Finding> findings() {
    String info;
    try {
      info = redis.client().info();
    } catch (JedisDataException e) {
      return List.of(
          Finding.failure("redis", "guarded payments need the INFO command: " + e.getMessage()));
    }
    // Managed services hide CONFIG, but most leave these two in INFO.
    Optional<String> policy = setting("maxmemory-policy").or(() -> field(info, "maxmemory_policy"));
    Optional<String> appendOnly =
        setting("appendonly")
            .or(() -> field(info, "aof_enabled").map(flag -> flag.equals("1") ? "yes" : "no"));
    Optional<String> appendFsync = setting("appendfsync");
    boolean syncsEachWrite =
        appendOnly.equals(Optional.of("yes")) && appendFsync.equals(Optional.of("always"));
    // As the claim script counts them. Another machine's memory then stands in for the disk.
    if (!syncsEachWrite && info.contains("state=online")) {
      return List.of(
          eviction(policy),
          Finding.ok(
              "redis", "has a replica that confirms each claim, so it needs no append-only file"));
    }
    return List.of(
        eviction(policy),
        judge(
            "appendonly",
            appendOnly,
            "yes",
            text ->
                Finding.failure(
                    "redis",
                    text + ": with no replica online, a crash loses what is not yet journalled")),
        judge(
            "appendfsync",
            appendFsync,
            "always",
            text -> Finding.warning("redis", text + ": a power cut can lose the last claims")));
  }

  private static Finding eviction(Optional<String> policy) {
    if (policy.isPresent() && policy.get().startsWith("volatile")) {
      return Finding.ok(
          "redis",
          "maxmemory-policy is %s: it may evict stored answers, but no lock"
              .formatted(policy.get()));
    }
    return judge(
        "maxmemory-policy",
        policy,
        "noeviction",
        text ->
            Finding.failure(
                "redis", text + ": each eviction stops guarded payments for a second or two"));
  }

  private static Finding judge(
      String name, Optional<String> value, String wanted, Function<String, Finding> otherwise) {
    if (value.isEmpty()) {
      return Finding.warning(
          "redis",
          "will not tell its %s, as is usual for a managed Redis; see to it that it is %s"
              .formatted(name, wanted));
    }
    return value.get().equals(wanted)
        ? Finding.ok("redis", name + " is " + wanted)
        : otherwise.apply("%s is %s and should be %s".formatted(name, value.get(), wanted));
  }

  Optional<String> setting(String name) {
    try {
      return Optional.ofNullable(
          redis
              .client()
              .executeCommand(
                  new CommandObject<>(
                      new CommandArguments(Command.CONFIG).add("GET").add(name),
                      BuilderFactory.STRING_MAP))
              .get(name));
    } catch (JedisDataException refused) {
      return Optional.empty();
    }
  }

  private static Optional<String> field(String info, String name) {
    return info.lines()
        .filter(line -> line.startsWith(name + ":"))
        .map(line -> line.substring(name.length() + 1))
        .findFirst();
  }
}
