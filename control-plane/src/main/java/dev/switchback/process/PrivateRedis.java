package dev.switchback.process;

import com.sun.management.OperatingSystemMXBean;
import dev.switchback.Refusal;
import dev.switchback.config.Address;
import dev.switchback.crypto.Digests;
import dev.switchback.files.PrivateFiles;
import dev.switchback.redis.RedisConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The Redis that {@code up} runs when none is configured: on loopback, with a generated password,
 * and with the settings that the payment guard needs.
 */
public final class PrivateRedis {
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(30);

  private final Path configFile;
  private final Path dir;
  private final URI url;

  /** What the latest run said of damage. Each run has its own, since its words may come late. */
  private AtomicReference<String> complaint = new AtomicReference<>("");

  private PrivateRedis(Path configFile, Path dir, URI url) {
    this.configFile = configFile;
    this.dir = dir;
    this.url = url;
  }

  /** Writes its URL where {@link RedisConfig} looks for it, and starts it without waiting. */
  public static Child start(Path configFile, Path dataDir) {
    Path urlFile = RedisConfig.privateUrlFile(dataDir);
    // The URL stays the same from run to run for as long as its port is free.
    URI url =
        RedisConfig.privateUrl(dataDir)
            .filter(saved -> isFree(saved.getPort()))
            .orElseGet(() -> newUrl(urlFile));
    Path dir = urlFile.resolveSibling("");
    PrivateFiles.restrict(dir);
    return new Child("redis", "TERM", TIME_TO_STOP, new PrivateRedis(configFile, dir, url)::launch)
        .start();
  }

  private Child.Launch launch() {
    Path program =
        Programs.find("redis-server")
            .orElseThrow(
                () ->
                    new Refusal(
                        "redis-server is not installed: install it, or set redis.url in "
                            + configFile));
    AtomicReference<String> next = new AtomicReference<>("");
    String last = Objects.requireNonNull(complaint.get());
    complaint = next;
    try {
      new AppendOnlyFiles(dir).mend(last);
    } catch (IOException | UncheckedIOException e) {
      throw new Refusal("its damaged files in " + dir + " were not mended: " + e, e);
    }
    // Given on standard input, the password stays out of the process list.
    String settings =
        """
        bind 127.0.0.1
        port %d
        requirepass %s
        save ""
        appendonly yes
        appendfsync always
        maxmemory %d
        maxmemory-policy noeviction
        loglevel warning
        """
            .formatted(url.getPort(), url.getUserInfo().substring(1), maxMemoryBytes());
    return new Child.Launch(
        List.of(program.toString(), "-", "--dir", dir.toString()),
        settings,
        line -> {
          if (AppendOnlyFiles.isComplaintOfDamage(line)) {
            next.set(line);
          }
        });
  }

  /**
   * A quarter of the machine's memory, or of its container's. Rewriting the append-only file may
   * take as much again, and the daemon and the gateway live here too.
   */
  private static long maxMemoryBytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize()
        / 4;
  }

  private static URI newUrl(Path urlFile) {
    // Below the kernel's ephemeral range, where no client can take the port during a restart.
    int port =
        new Random()
            .ints(1000, 30_000, 32_768)
            .filter(PrivateRedis::isFree)
            .findFirst()
            .orElseThrow(() -> new Refusal("no loopback port is free for the private Redis"));
    String url = "redis://:%s@127.0.0.1:%d/0".formatted(Digests.randomHex(24), port);
    PrivateFiles.write(urlFile, url + "\n");
    return URI.create(url);
  }

  private static boolean isFree(int port) {
    return Listening.whyTaken(new Address("127.0.0.1", port)).isEmpty();
  }
}
