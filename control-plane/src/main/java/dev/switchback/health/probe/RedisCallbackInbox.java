package dev.switchback.health.probe;

import dev.switchback.crypto.Digests;
import dev.switchback.json.Json;
import dev.switchback.redis.Redis;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.SetParams;

/** {@code hc_notify:{order}}. Only a probe creates the key, so a stranger cannot fill Redis. */
public record RedisCallbackInbox(Redis redis) implements CallbackInbox {
  private static final Logger LOG = LoggerFactory.getLogger(RedisCallbackInbox.class);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  private record Slot(String tokenSha256, @Nullable String body) {}

  @Override
  public void expect(String order, String token, Duration lifetime) {
    try {
      write(
          order, new Slot(Digests.sha256Hex(token), null), new SetParams().px(lifetime.toMillis()));
    } catch (JedisException e) {
      LOG.debug("the trade probe will do without its callback", e);
    }
  }

  /** False when no probe is waiting at this address. */
  public boolean deliver(String order, String token, String body) {
    Optional<Slot> slot =
        read(order).filter(open -> Digests.same(Digests.sha256Hex(token), open.tokenSha256()));
    slot.ifPresent(
        open -> write(order, new Slot(open.tokenSha256(), body), new SetParams().xx().keepTtl()));
    return slot.isPresent();
  }

  @Override
  public Optional<String> await(String order, Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    try {
      Optional<String> body = bodyOf(order);
      while (body.isEmpty() && System.nanoTime() - deadline < 0) {
        Thread.sleep(POLL_INTERVAL.toMillis());
        body = bodyOf(order);
      }
      return body;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }

  /** The wait goes on without Redis: the payment needs that time before a query can confirm it. */
  private Optional<String> bodyOf(String order) {
    try {
      return read(order).map(Slot::body);
    } catch (JedisException e) {
      return Optional.empty();
    }
  }

  private Optional<Slot> read(String order) {
    return Optional.ofNullable(redis.client().get(key(order)))
        .map(json -> Json.read(json, Slot.class));
  }

  private void write(String order, Slot slot, SetParams how) {
    redis.client().set(key(order), Json.write(slot), how);
  }

  private String key(String order) {
    return redis.prefix() + "hc_notify:" + order;
  }
}
