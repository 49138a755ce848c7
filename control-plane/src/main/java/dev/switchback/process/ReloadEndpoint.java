package dev.switchback.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.switchback.Background;
import dev.switchback.Refusal;
import dev.switchback.config.ConfigException;
import dev.switchback.config.ConfigSource;
import dev.switchback.crypto.Digests;
import dev.switchback.daemon.DaemonProcess;
import dev.switchback.daemon.Supervisor;
import dev.switchback.files.FileProblems;
import dev.switchback.files.PrivateFiles;
import dev.switchback.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running part's claim on its data folder, and the way that {@code reload} reaches it: a loopback
 * port and a secret, in a file that only its owner reads. A Unix socket's path would be too short
 * for many folders.
 */
public final class ReloadEndpoint implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ReloadEndpoint.class);
  private static final int MAX_MESSAGE_BYTES = 8 << 20;
  private static final Duration TIME_TO_ASK = Duration.ofSeconds(5);
  private static final Duration TIME_TO_RELOAD = Duration.ofSeconds(90);

  private record Door(int port, String secret) {}

  private record Request(String secret, ConfigSource source, boolean onlyCheck) {}

  private record Reply(@Nullable String mistake, @Nullable String refusal) {}

  private final Path doorFile;
  private final FileChannel lock;
  private final ServerSocket server;
  private final String secret = Digests.randomHex(24);

  private ReloadEndpoint(Path doorFile, FileChannel lock) throws IOException {
    this.doorFile = doorFile;
    this.lock = lock;
    server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    PrivateFiles.write(doorFile, Json.write(new Door(server.getLocalPort(), secret)));
  }

  public static ReloadEndpoint claim(Path dataDir, String part) {
    try {
      Path lockFile = Files.createDirectories(dataDir.resolve("run")).resolve(part + ".lock");
      FileChannel lock = FileChannel.open(lockFile, CREATE, WRITE);
      if (lock.tryLock() == null) {
        lock.close();
        throw new Refusal("a " + part + " already runs with data_dir " + dataDir);
      }
      return new ReloadEndpoint(doorFile(dataDir, part), lock);
    } catch (IOException e) {
      throw new Refusal("data_dir " + dataDir + " " + FileProblems.describe(e), e);
    }
  }

  private static Path doorFile(Path dataDir, String part) {
    return dataDir.resolve("run").resolve(part + ".control");
  }

  /** Returns the parts that run. None applies the configuration before all have checked it. */
  public static List<String> reload(Path dataDir, ConfigSource source) {
    // The gateway goes first: nginx may still refuse, and then keeps its old files.
    List<String> parts =
        Stream.of(Supervisor.PART, DaemonProcess.PART)
            .filter(part -> ask(dataDir, part, source, true))
            .toList();
    return parts.stream().filter(part -> ask(dataDir, part, source, false)).toList();
  }

  /** False when the part does not run. */
  private static boolean ask(Path dataDir, String part, ConfigSource source, boolean onlyCheck) {
    if (Files.notExists(doorFile(dataDir, part))) {
      return false;
    }
    Door door = Json.read(PrivateFiles.read(doorFile(dataDir, part)), Door.class);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), door.port())) {
      send(socket, new Request(door.secret(), source.absolute(), onlyCheck));
      Reply reply = receive(socket, TIME_TO_RELOAD, Reply.class);
      if (reply.mistake() != null) {
        throw new ConfigException(reply.mistake());
      }
      if (reply.refusal() != null) {
        throw new Refusal("the " + part + " keeps its configuration: " + reply.refusal());
      }
      return true;
    } catch (ConnectException wasKilled) {
      return false;
    } catch (IOException | UncheckedIOException e) {
      throw new Refusal("the " + part + " did not answer: " + e.getMessage(), e);
    }
  }

  /** {@code check} changes nothing, and returns what applies the configuration. */
  public void onReload(Function<ConfigSource, Runnable> check) {
    Background.start("reload", () -> serve(check));
  }

  private void serve(Function<ConfigSource, Runnable> check) {
    while (!server.isClosed()) {
      try (Socket socket = server.accept()) {
        Request request = receive(socket, TIME_TO_ASK, Request.class);
        if (Digests.same(request.secret(), secret)) {
          send(socket, attempt(check, request));
        }
      } catch (IOException | RuntimeException e) {
        LOG.debug("a reload request was dropped", e);
      }
    }
  }

  private static Reply attempt(Function<ConfigSource, Runnable> check, Request request) {
    try {
      Runnable apply = check.apply(request.source());
      if (!request.onlyCheck()) {
        apply.run();
      }
      return new Reply(null, null);
    } catch (ConfigException e) {
      return new Reply(e.getMessage(), null);
    } catch (RuntimeException e) {
      LOG.warn("{} was not applied: {}", request.source(), e.toString());
      return new Reply(null, String.valueOf(e.getMessage()));
    }
  }

  private static void send(Socket socket, Object message) throws IOException {
    socket.getOutputStream().write(Json.write(message).getBytes(UTF_8));
    socket.shutdownOutput();
  }

  private static <T> T receive(Socket socket, Duration limit, Class<T> type) throws IOException {
    socket.setSoTimeout((int) limit.toMillis());
    return Json.MAPPER.readValue(socket.getInputStream().readNBytes(MAX_MESSAGE_BYTES), type);
  }

  @Override
  public void close() {
    try (lock;
        server) {
      Files.deleteIfExists(doorFile);
    } catch (IOException e) {
      LOG.warn("{} {}", doorFile, FileProblems.describe(e));
    }
  }
}
