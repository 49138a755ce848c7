package dev.switchback.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** Three Sentinels, set up as docs/deployment.md says but quicker to act. */
public final class Sentinels {
  public static final String MASTER = "switchback";

  private final List<Integer> ports = Stream.generate(Ports::free).limit(3).toList();
  private final List<Program> programs = new ArrayList<>();

  /** They stop with the scratch folder's other programs. */
  public Sentinels(Scratch scratch, int primaryPort, List<RedisServer> replicas) {
    replicas.forEach(replica -> replica.awaitReplication("master_link_status:up"));
    for (int port : ports) {
      String name = "sentinel-" + port;
      RedisServer.configure(scratch, name, port, settings(port, primaryPort, replicas));
      programs.add(RedisServer.run(scratch, name, "--sentinel"));
    }
    programs.forEach(sentinel -> sentinel.awaitOutput("+monitor"));
  }

  /** Peers and replicas are listed, which saves the seconds that finding them would take. */
  private List<String> settings(int port, int primaryPort, List<RedisServer> replicas) {
    List<String> lines = new ArrayList<>();
    lines.add("sentinel myid %040d".formatted(port));
    lines.add("sentinel monitor %s 127.0.0.1 %d 2".formatted(MASTER, primaryPort));
    lines.add("sentinel down-after-milliseconds %s 1500".formatted(MASTER));
    lines.add("sentinel failover-timeout %s 3000".formatted(MASTER));
    for (RedisServer replica : replicas) {
      lines.add("sentinel known-replica %s 127.0.0.1 %d".formatted(MASTER, replica.port()));
    }
    for (int peer : ports) {
      if (peer != port) {
        lines.add("sentinel known-sentinel %s 127.0.0.1 %d %040d".formatted(MASTER, peer, peer));
      }
    }
    return lines;
  }

  public List<Integer> ports() {
    return ports;
  }

  public Jedis connect(int number) {
    return new Jedis("127.0.0.1", ports.get(number % ports.size()));
  }

  public void kill(int howMany) {
    programs.subList(0, howMany).forEach(Program::close);
  }
}
