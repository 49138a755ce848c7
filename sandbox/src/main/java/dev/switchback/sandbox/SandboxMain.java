package dev.switchback.sandbox;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.switchback.sandbox.Sandbox.Extra;
import dev.switchback.sandbox.cashier.CashierSite;
import dev.switchback.sandbox.keys.KeyFiles;
import dev.switchback.sandbox.web.Json;
import dev.switchback.sandbox.web.Listener;
import io.javalin.util.JavalinException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the sandbox until it is stopped. */
@Command(
    name = "switchback-sandbox",
    description = "Simulated payment providers, and sample payment services.",
    showDefaultValues = true,
    sortOptions = false)
public final class SandboxMain implements Callable<Integer> {
  private static final int PORTS = 6;
  private static final int MORE_PORTS = 2;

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

  @Option(
      names = "--cashier",
      description =
          "Also run a service that knows nothing of Switchback, on the next four ports, and write cashier.yml.")
  private boolean hasCashier;

  @Option(
      names = "--more-channels",
      description = "Also give the shop Stripe and epay, on the next two ports.")
  private boolean hasMoreChannels;

  @Option(
      names = "--partner",
      description = "Make WeChat Pay a partner's account, and Alipay need an app_auth_token.")
  private boolean isPartner;

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean showsHelp;

  public static void main(String[] arguments) {
    ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.WARN);
    System.exit(new CommandLine(new SandboxMain()).execute(arguments));
  }

  @Override
  public Integer call() throws InterruptedException {
    int lastStart =
        65536 - PORTS - (hasCashier ? CashierSite.PORTS : 0) - (hasMoreChannels ? MORE_PORTS : 0);
    if (port < 1 || port > lastStart) {
      System.err.println("--port must be between 1 and " + lastStart);
      return 2;
    }
    if (isPartner && hasCashier) {
      System.err.println(
          "--partner cannot go with --cashier, whose cashier.yml is a merchant's own");
      return 2;
    }
    try (Sandbox sandbox =
        Sandbox.listen(dir, () -> new Listener.Address(bind, host, port++), extras())) {
      if (!gateway.isEmpty()) {
        sandbox.sendCallbacksTo(gateway);
      }
      if (hasCashier) {
        KeyFiles.write(dir.resolve("cashier.yml"), sandbox.cashierConfig());
      }
      ObjectNode urls = Json.object();
      sandbox.services().forEach(urls::put);
      urls.put("control", sandbox.controlUrl());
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

  private Set<Extra> extras() {
    Set<Extra> extras = EnumSet.noneOf(Extra.class);
    if (hasCashier) {
      extras.add(Extra.CASHIER);
    }
    if (hasMoreChannels) {
      extras.add(Extra.MORE_CHANNELS);
    }
    if (isPartner) {
      extras.add(Extra.PARTNER);
    }
    return extras;
  }
}
