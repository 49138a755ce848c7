package dev.switchback.system.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.redis.Redis;
import dev.switchback.routing.ChannelState;
import dev.switchback.routing.RedisLease;
import dev.switchback.routing.RedisRouting;
import dev.switchback.routing.RedisRoutingCopy;
import dev.switchback.routing.Verdict;
import dev.switchback.system.harness.Stack;
import java.util.Map;

/** A daemon's side of the routing state, stepped by the test and with the test's verdicts. */
final class Leader implements AutoCloseable {
  final Redis redis;
  final RedisRouting store;
  final RedisLease lease;
  private final RedisRoutingCopy copy;

  Leader(Stack node, String id) {
    redis = Redis.connect(node.config().redis());
    store = new RedisRouting(redis, node.config().topology());
    lease = new RedisLease(redis, id);
    copy = new RedisRoutingCopy(redis, id, node.dir().resolve(id + ".json"));
  }

  static Verdict verdict(ChannelState state) {
    return new Verdict(state, 1, "the probes say so", 1, false, null, null, null, null);
  }

  Leader round() {
    copy.sync(null);
    lease.renew(copy.epoch());
    return this;
  }

  long term() {
    return lease.term().orElseThrow();
  }

  void publish(String channel, Verdict verdict) {
    assertThat(store.publish(round().term(), Map.of(channel, verdict), Map.of())).isTrue();
  }

  @Override
  public void close() {
    redis.close();
  }
}
