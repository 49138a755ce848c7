package dev.switchback.system.paging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.harness.Scratch;
import dev.switchback.harness.Unchecked;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Eventually;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Samples;
import dev.switchback.system.harness.Stack;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;

/** A real Prometheus on the shipped files, between one daemon and one Alertmanager. */
final class Prometheus implements AutoCloseable {
  static final Path SHIPPED = Checkout.root().resolve("prometheus");

  private final Scratch scratch = Scratch.create();
  private final String address = "127.0.0.1:" + Ports.free();
  private final Program program;

  Prometheus(Stack stack, Alertmanager alertmanager, UnaryOperator<String> edit) {
    Path dir = scratch.path();
    Unchecked.run(
        () -> {
          String config =
              Files.readString(SHIPPED.resolve("prometheus.yml"))
                  .replace("alertmanager:9093", alertmanager.address())
                  .replace("daemon:9100", URI.create(stack.admin("")).getAuthority());
          Files.writeString(dir.resolve("prometheus.yml"), edit.apply(config));
          Files.copy(SHIPPED.resolve("rules.yml"), dir.resolve("rules.yml"));
        });
    program =
        Program.start(
            dir,
            List.of(
                "prometheus",
                "--config.file=prometheus.yml",
                "--storage.tsdb.path=data",
                // An alert raised before Alertmanager is discovered would otherwise wait a minute.
                "--rules.alert.resend-delay=5s",
                "--web.listen-address=" + address));
    Eventually.whileAlive(
        program,
        () -> assertThat(Http.get("http://" + address + "/-/ready").status()).isEqualTo(200));
  }

  /** One of Prometheus's metrics about itself. */
  double own(String metric) {
    return Samples.sum(Http.get("http://" + address + "/metrics").text(), metric);
  }

  @Override
  public void close() {
    program.close();
    scratch.close();
  }
}
