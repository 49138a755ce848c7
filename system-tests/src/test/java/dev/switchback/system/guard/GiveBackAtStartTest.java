package dev.switchback.system.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.payment.sync.RedisGiveBack;
import dev.switchback.redis.Redis;
import dev.switchback.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Once {@code up} has said that the claims are given back, the gateway does not give them again.
 */
class GiveBackAtStartTest {
  @AutoClose private final Stack stack = Stack.create();
  private final Scripts scripts = new Scripts(stack.redis());

  @Test
  void theClaimsOfTheLastRunLockTheirOrdersInARedisThatLostThem(@TempDir Path state)
      throws IOException {
    scripts.startAfresh();
    for (String log : new String[] {"closed", "open"}) {
      scripts.claim(log, log, "order-" + log);
      Files.writeString(state.resolve("claims." + log), "\n" + scripts.record(log) + "\n{\"cut");
    }
    stack.redis().client().flushAll();

    try (Redis redis = Redis.connect(stack.config().redis())) {
      new RedisGiveBack(redis, "one", state).run();
    }

    assertThat(scripts.instance().at("/gateways/one/has_given_back").asBoolean()).isTrue();
    assertThat(scripts.verify(scripts.instance().get("check"), 0)).isEqualTo("ok");
    assertThat(scripts.claim("second", "another", "order-closed")).isEqualTo("order_locked");
    assertThat(scripts.claim("third", "yet another", "order-open")).isEqualTo("order_locked");
  }
}
