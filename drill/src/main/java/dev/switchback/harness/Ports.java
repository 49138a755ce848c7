package dev.switchback.harness;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.switchback.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Free loopback ports. They lie below the kernel's ephemeral range, and each is held by a lock on
 * one byte of a shared file, so nothing takes a port while its server restarts.
 */
public final class Ports {
  private static final int FIRST = 10_000;
  private static final int COUNT = 20_000;
  private static final FileChannel CLAIMS =
      Unchecked.get(
          () ->
              FileChannel.open(
                  Path.of(
                      System.getProperty("java.io.tmpdir"),
                      "switchback-test-ports-" + System.getProperty("user.name")),
                  CREATE,
                  WRITE,
                  LinkOption.NOFOLLOW_LINKS));

  private static final int START = ThreadLocalRandom.current().nextInt(COUNT);
  private static int tried;

  private Ports() {}

  public static synchronized int free() {
    while (tried < COUNT) {
      int port = FIRST + (START + tried++) % COUNT;
      if (Unchecked.get(() -> CLAIMS.tryLock(port, 1, false)) != null && isFree(port)) {
        return port;
      }
    }
    throw new Refusal("no loopback port is free");
  }

  public static boolean isFree(int port) {
    try (ServerSocket unused = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return true;
    } catch (IOException taken) {
      return false;
    }
  }
}
