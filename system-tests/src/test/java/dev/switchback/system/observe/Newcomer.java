package dev.switchback.system.observe;

import static dev.switchback.system.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.switchback.files.Resources;
import dev.switchback.harness.Program;
import dev.switchback.harness.Unchecked;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Stack;

/** The steps from the starter file to enforcing. */
final class Newcomer {
  private Newcomer() {}

  /** The starter, at the test's own addresses. */
  static Stack starter() {
    JsonNode starter = yaml(Resources.text("starter.yml"));
    return Stack.create(
        "{gateway: {mode: %s, live_health: false}, payments: %s, refunds: %s, routes: %s}"
            .formatted(
                starter.at("/gateway/mode"),
                starter.get("payments"),
                starter.get("refunds"),
                starter.get("routes")));
  }

  static JsonNode yaml(String text) {
    return Unchecked.get(() -> new YAMLMapper().readTree(text));
  }

  /** Once the gateways have reported so many writes, and their effects. */
  static JsonNode observed(Stack stack, int writes) {
    eventually(
        () -> {
          JsonNode report = observed(stack);
          assertThat(report.path("writes").asInt()).isEqualTo(writes);
          assertThat(report.path("requests").asInt()).isGreaterThanOrEqualTo(writes);
        });
    return observed(stack);
  }

  private static JsonNode observed(Stack stack) {
    return Json.tree(stack.cli("observed", "--json").out());
  }

  static String suggestion(Stack stack, int writes) {
    observed(stack, writes);
    Program.Result result = stack.cli("observed", "--suggest");
    assertThat(result.exit()).as(result.err()).isZero();
    return result.out();
  }

  static void enforce(Stack stack, String suggestion) {
    stack.configure(suggestion).configure("gateway: {mode: enforce}");
    Program.Result check = stack.cli("check");
    assertThat(check.exit()).as(check.err()).isZero();
    assertThat(check.out()).doesNotContain("only observes");
    stack.reload();
  }
}
