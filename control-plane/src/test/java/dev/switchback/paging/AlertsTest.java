package dev.switchback.paging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What must come with each alert in {@code prometheus/rules.yml}. */
class AlertsTest {
  private static final YAMLMapper YAML = new YAMLMapper();

  private static Map<String, JsonNode> rules() throws IOException {
    return YAML.readTree(Path.of("../prometheus/rules.yml").toFile()).findParents("alert").stream()
        .collect(Collectors.toMap(rule -> rule.path("alert").asText(), rule -> rule));
  }

  @Test
  void everyAlertLeadsToItsOwnSectionOfTheRunbook() throws IOException {
    List<String> sections = Files.readAllLines(Path.of("../docs/runbook.md"));

    assertThat(rules())
        .isNotEmpty()
        .allSatisfy(
            (name, rule) -> {
              assertThat(sections.contains("### " + name)).as("the runbook has %s", name).isTrue();
              assertThat(rule.at("/annotations/runbook_url").asText())
                  .isEqualTo("docs/runbook.md#" + name.toLowerCase(Locale.ROOT));
            });
  }

  @Test
  void everyAlertHasARuleTest() throws IOException {
    List<String> tested = new ArrayList<>();
    try (Stream<Path> files = Files.list(Path.of("../prometheus/tests"))) {
      for (Path file : files.toList()) {
        tested.addAll(YAML.readTree(file.toFile()).findValuesAsText("alertname"));
      }
    }

    assertThat(tested).containsAll(rules().keySet());
  }

  @ParameterizedTest
  @EnumSource
  void aDirectPageIsTheSameAlertAsItsRule(Page page) throws IOException {
    Map<String, String> labels = page.labels(Map.of());
    JsonNode rule = rules().get(labels.remove("alertname"));

    assertThat(rule.path("labels")).isEqualTo(YAML.valueToTree(labels));
    assertThat(rule.path("annotations")).isEqualTo(YAML.valueToTree(page.annotations()));
  }
}
