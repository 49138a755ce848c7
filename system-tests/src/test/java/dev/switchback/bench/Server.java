package dev.switchback.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.harness.Scratch;
import dev.switchback.harness.Unchecked;
import dev.switchback.system.harness.Eventually;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;

/** A program that is given one configuration file and listens on one loopback port. */
abstract class Server implements AutoCloseable {
  private final Scratch scratch = Scratch.create();
  private final int port = Ports.free();
  private final Program program;

  /** The command runs in a folder of its own, which holds the configuration as {@code conf}. */
  Server(IntFunction<String> configuration, List<String> command) {
    Path dir = scratch.path();
    Unchecked.run(() -> Files.writeString(dir.resolve("conf"), configuration.apply(port)));
    program = Program.start(dir, command);
    Eventually.whileAlive(
        program,
        () -> {
          try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            assertThat(socket.isConnected()).isTrue();
          }
        });
  }

  public int port() {
    return port;
  }

  public String url() {
    return "http://127.0.0.1:" + port;
  }

  public long pid() {
    return program.pid();
  }

  @Override
  public void close() {
    program.close();
    scratch.close();
  }
}
