package dev.switchback.sandbox;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.sandbox.keys.KeyFiles;
import dev.switchback.sandbox.web.Json;
import dev.switchback.sandbox.web.Listener;
import io.javalin.util.JavalinException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the sandbox until it is stopped. */
@Command(
    name = "switchback-sandbox",
    description = "Simulated WeChat Pay, Alipay and a bank, and a sample payment service.",
    showDefaultValues = true,
    sortOptions = false)
public final class SandboxMain implements Callable<Integer> {
  private static final int PORTS = 6;

  @Option(names = "--dir", description = "For key files, switchback.yml and sandbox.json.")
  private Path dir = Path.of("sandbox-data");

  @Option(names = "--port", description = "The first of six ports in a row.")
  private int port = 9000;

  @Option(names = "--bind", description = "The address to listen on. Nothing asks for a password.")
  private String bind = "127.0.0.1";

  @Option(names = "--host", description = "The name under which others reach the sandbox.")
  private String host = "127.0.0.1";

  @Option(names = "--gateway", description = "The gateway's URL; without it, no callbacks.")
  private String gateway = "";

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean showsHelp;

  public static void main(String[] arguments) {
    ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.WARN);
    System.exit(new CommandLine(new SandboxMain()).execute(arguments));
  }

  @Override
  public Integer call() throws InterruptedException {
    if (port < 1 || port + PORTS > 65536) {
      System.err.println("--port must be between 1 and " + (65536 - PORTS));
      return 2;
    }
    try (Sandbox sandbox = Sandbox.listen(dir, () -> new Listener.Address(bind, host, port++))) {
      if (!gateway.isEmpty()) {
        sandbox.sendCallbacksTo(gateway);
      }
      ObjectNode urls =
          Json.object().put("shop", sandbox.shopUrl()).put("control", sandbox.controlUrl());
      sandbox.channels().forEach(channel -> urls.put(channel.name(), channel.url()));
      KeyFiles.write(dir.resolve("switchback.yml"), sandbox.switchbackConfig());
      KeyFiles.write(dir.resolve("sandbox.json"), urls.toPrettyString() + "\n");
      System.out.println("The sandbox is ready: " + urls);
      Thread.currentThread().join();
      return 0;
    } catch (JavalinException | UncheckedIOException e) {
      System.err.println("The sandbox cannot start: " + e.getMessage());
      return 2;
    }
  }
}
