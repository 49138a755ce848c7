package dev.switchback.system.paging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.harness.Ports;
import dev.switchback.harness.Program;
import dev.switchback.harness.Scratch;
import dev.switchback.harness.Unchecked;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Eventually;
import dev.switchback.system.harness.Http;
import dev.switchback.system.harness.Samples;
import dev.switchback.system.harness.Stack;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** A real Prometheus on the shipped files, which scrapes daemons. */
public final class Prometheus implements AutoCloseable {
  static final Path SHIPPED = Checkout.root().resolve("prometheus");

  private final Scratch scratch = Scratch.create();
  private final String address = "127.0.0.1:" + Ports.free();
  private final Program program;

  Prometheus(Stack stack, Alertmanager alertmanager, UnaryOperator<String> edit) {
    this(List.of(stack), List.of(alertmanager.address()), edit);
  }

  /** With no Alertmanager. */
  public Prometheus(List<Stack> daemons, UnaryOperator<String> edit) {
    this(daemons, List.of(), edit);
  }

  private Prometheus(List<Stack> daemons, List<String> alertmanagers, UnaryOperator<String> edit) {
    List<String> targets = daemons.stream().map(Prometheus::instance).toList();
    Path dir = scratch.path();
    Unchecked.run(
        () -> {
          String config =
              Files.readString(SHIPPED.resolve("prometheus.yml"))
                  .replace("[\"alertmanager:9093\"]", Json.write(alertmanagers))
                  .replace("[\"daemon:9100\"]", Json.write(targets));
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

  /** The daemon's {@code instance} label. */
  public static String instance(Stack daemon) {
    return URI.create(daemon.admin("")).getAuthority();
  }

  /** The data of a call under {@code /api/v1/}. Parameters are name, value, name, value. */
  public JsonNode ask(String call, String... parameters) {
    StringJoiner query = new StringJoiner("&");
    for (int i = 0; i < parameters.length; i += 2) {
      query.add(parameters[i] + "=" + URLEncoder.encode(parameters[i + 1], UTF_8));
    }
    Answer answer = Http.get("http://" + address + "/api/v1/" + call + "?" + query);
    assertThat(answer.status()).as("%s: %s", List.of(parameters), answer.text()).isEqualTo(200);
    return answer.json().required("data");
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
