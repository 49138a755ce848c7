package dev.switchback.bench;

import dev.switchback.harness.RedisServer;
import dev.switchback.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Memory, as the kernel and Redis count it. */
public final class Memory {
  private Memory() {}

  static double redisBytes(RedisServer redis) {
    return Double.parseDouble(
        redis.client().info("memory").replaceFirst("(?s).*\\bused_memory:(\\d+).*", "$1"));
  }

  /** The resident size of a process and its children. */
  public static long residentKib(long pid) {
    ProcessHandle process = ProcessHandle.of(pid).orElseThrow();
    return Stream.concat(Stream.of(process), process.children())
        .map(one -> Path.of("/proc/" + one.pid() + "/status"))
        .flatMap(status -> Unchecked.get(() -> Files.readAllLines(status)).stream())
        .filter(line -> line.startsWith("VmRSS:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }
}
