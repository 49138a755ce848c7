package dev.switchback.process;

import dev.switchback.Refusal;
import dev.switchback.config.Address;
import dev.switchback.crypto.Digests;
import dev.switchback.files.PrivateFiles;
import dev.switchback.redis.RedisConfig;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/**
 * The Redis that {@code up} runs when none is configured: on loopback, with a generated password,
 * and with the settings that the payment guard needs.
 */
public final class PrivateRedis {
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(30);

  private PrivateRedis() {}

  /** Writes its URL where {@link RedisConfig} looks for it, then starts it. */
  public static Child start(Path configFile, Path dataDir) {
    Path program =
        Programs.find("redis-server")
            .orElseThrow(
                () ->
                    new Refusal(
                        "redis-server is not installed: install it, or set redis.url in "
                            + configFile));
    Path urlFile = RedisConfig.privateUrlFile(dataDir);
    URI url = url(urlFile);
    PrivateFiles.write(urlFile, url + "\n");
    // Given on standard input, the password stays out of the process list.
    String settings =
        """
        bind 127.0.0.1
        port %d
        requirepass %s
        save ""
        appendonly yes
        appendfsync always
        maxmemory-policy noeviction
        loglevel warning
        """
            .formatted(url.getPort(), url.getUserInfo().substring(1));
    List<String> command =
        List.of(program.toString(), "-", "--dir", urlFile.resolveSibling("").toString());
    return Child.start("redis", "TERM", () -> new Child.Launch(command, settings, TIME_TO_STOP));
  }

  /** The URL stays the same from run to run for as long as its port is free. */
  private static URI url(Path urlFile) {
    if (Files.exists(urlFile)) {
      URI earlier = URI.create(PrivateFiles.read(urlFile));
      if (isFree(earlier.getPort())) {
        return earlier;
      }
    }
    // Below the kernel's ephemeral range, where no client can take the port during a restart.
    int port =
        new Random()
            .ints(1000, 30_000, 32_768)
            .filter(PrivateRedis::isFree)
            .findFirst()
            .orElseThrow(() -> new Refusal("no loopback port is free for the private Redis"));
    return URI.create("redis://:%s@127.0.0.1:%d/0".formatted(Digests.randomHex(24), port));
  }

  private static boolean isFree(int port) {
    return Listening.whyTaken(new Address("127.0.0.1", port)).isEmpty();
  }
}
