package dev.switchback.paging;

import dev.switchback.config.Secret;
import dev.switchback.config.Section;
import dev.switchback.config.Values;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the daemon sends pages. The labels repeat Prometheus's external labels. */
public record PagingConfig(
    List<URI> alertmanagers,
    Map<String, String> labels,
    @Nullable Path caFile,
    Map<String, Robot> robots) {

  /** A chat group's robot. Its URL is as secret as its signing key. */
  public record Robot(Type type, Secret url, Secret secret) {
    public enum Type {
      DINGTALK,
      FEISHU
    }

    private static Robot read(Section robot) {
      return new Robot(
          robot.required("type", Values.choice(Type.class)),
          robot.required("url", text -> new Secret(Values.httpUrl(text).toString())),
          robot.required("secret", Values::secret));
    }
  }

  public static PagingConfig read(Section paging) {
    Map<String, String> labels = paging.map("labels", Values::text);
    for (String name : labels.keySet()) {
      if (!name.matches("[A-Za-z_][A-Za-z0-9_]*")) {
        throw paging.section("labels").error(name, "a label's name is letters, digits and _");
      }
    }
    Map<String, Robot> robots = new HashMap<>();
    paging.named("robots").forEach((name, robot) -> robots.put(name, Robot.read(robot)));
    return new PagingConfig(
        paging.list("alertmanager", Values::baseUrl),
        labels,
        paging.optionalFile("ca_file").orElse(null),
        Map.copyOf(robots));
  }
}
