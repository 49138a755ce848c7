package dev.switchback.system.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.switchback.config.Address;
import dev.switchback.harness.Ports;
import dev.switchback.harness.Unchecked;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A node's {@code switchback.yml}, built from layers of YAML. Mappings merge, {@code ~} removes a
 * key, and {@code $BACKEND} and {@code $BACKEND_ADDRESS} stand for the backend.
 */
final class StackFile {
  private static final YAMLMapper YAML = new YAMLMapper();

  private final Path path;
  private final Backend backend;
  private final ObjectNode root = YAML.createObjectNode();
  private final List<String> layers = new ArrayList<>();

  StackFile(Path path, Backend backend, String redisUrl, String token, List<String> layers) {
    this.path = path;
    this.backend = backend;
    apply(
        """
        data_dir: data
        gateway: {listen: "127.0.0.1:%d", backend: "$BACKEND", workers: 2}
        admin: {listen: "127.0.0.1:%d", token: %s}
        redis: {url: "%s"}
        """
            .formatted(Ports.free(), Ports.free(), token, redisUrl));
    layers.forEach(this::merge);
  }

  void merge(String yaml) {
    layers.add(yaml);
    apply(yaml);
    if (!root.has("channels")) {
      apply("channels: {wechat: {weight: 50}, alipay: {weight: 30}, bank: {weight: 20}}");
    }
    Unchecked.run(() -> YAML.writeValue(path.toFile(), root));
  }

  private void apply(String yaml) {
    String text =
        yaml.replace("$BACKEND_ADDRESS", "127.0.0.1:" + backend.port())
            .replace("$BACKEND", backend.url());
    overlay(root, Unchecked.get(() -> YAML.readTree(text)));
  }

  private static void overlay(ObjectNode base, JsonNode layer) {
    for (var entry : layer.properties()) {
      if (entry.getValue().isNull()) {
        base.remove(entry.getKey());
      } else if (entry.getValue().isObject() && base.path(entry.getKey()).isObject()) {
        overlay((ObjectNode) base.get(entry.getKey()), entry.getValue());
      } else {
        base.set(entry.getKey(), entry.getValue());
      }
    }
  }

  Path path() {
    return path;
  }

  List<String> layers() {
    return List.copyOf(layers);
  }

  int port(String section) {
    return Address.parse(root.path(section).path("listen").asText()).port();
  }
}
