package dev.switchback.paging;

import dev.switchback.Refusal;
import dev.switchback.http.BoundedHttp;
import dev.switchback.paging.robot.ChatText;
import dev.switchback.paging.robot.Receipt;
import dev.switchback.paging.robot.Robot;
import dev.switchback.paging.robot.RobotClient;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A page that says it is a test, sent once down every configured way. */
public final class TestPage {
  private static final String TITLE = "TestPage";
  private static final String RUNBOOK = "docs/paging.md#testing";

  public record Result(String to, boolean sent, String detail) {}

  private final PagingConfig config;
  private final BoundedHttp http;
  private final String summary;

  /** Keeps it from counting as a repeat of the last test. A cluster still sees one alert. */
  private final String id = Instant.now().toString();

  public TestPage(PagingConfig config, String by) {
    this.config = config;
    http = new BoundedHttp(config.caFile());
    summary = "This is a test by " + by + "; nothing is wrong";
  }

  public List<Result> send() {
    return Stream.concat(
            config.robots().stream().map(this::toRobot),
            config.alertmanagers().stream().map(this::toAlertmanager))
        .toList();
  }

  private Result toRobot(Robot robot) {
    ChatText text = new ChatText(robot.type());
    text.add("[TEST] " + TITLE + ": " + summary, List.of(), List.of(RUNBOOK));
    Receipt receipt = new RobotClient(robot, http).send(text.toString(), Instant.now());
    boolean sent = receipt.result() == Receipt.Result.TAKEN;
    return new Result(
        "robot " + robot.name(), sent, (sent ? robot.type().title() + " " : "") + receipt.why());
  }

  /** As a P0, to take the way of one. */
  private Result toAlertmanager(URI url) {
    String to = "Alertmanager at " + url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
    Instant now = Instant.now();
    Map<String, String> labels = new HashMap<>(config.labels());
    labels.putAll(Map.of("alertname", TITLE, "severity", "P0", "test", id));
    try {
      new AlertmanagerClient(http, url, config.labels())
          .raise(labels, Map.of("summary", summary, "runbook_url", RUNBOOK), now);
      return new Result(to, true, "took the alert, which ends by itself; see that it arrives");
    } catch (Refusal e) {
      return new Result(to, false, String.valueOf(e.getMessage()));
    }
  }
}
