package dev.switchback.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.switchback.harness.Unchecked;
import dev.switchback.http.Routes.Endpoint;
import dev.switchback.system.harness.Checkout;
import dev.switchback.system.harness.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class OpenApiTest {
  private final JsonNode document =
      Unchecked.get(
          () -> new YAMLMapper().readTree(Checkout.root().resolve("docs/openapi.yml").toFile()));

  @Test
  void itListsExactlyTheVersionOneRoutesWithTheirScopes() {
    List<Endpoint> described = new ArrayList<>();
    for (var path : document.path("paths").properties()) {
      for (var operation : path.getValue().properties()) {
        if (!operation.getKey().equals("parameters")) {
          String method = operation.getKey().toUpperCase(Locale.ROOT);
          String scope = operation.getValue().path("x-scope").asText("anyone");
          described.add(new Endpoint(method, path.getKey(), scope));
        }
      }
    }

    try (Stack stack = Stack.create("ledger: {enabled: true}").startDaemonUnready()) {
      assertThat(stack.endpoints())
          .containsAll(described)
          .filteredOn(endpoint -> endpoint.path().startsWith("/v1/"))
          .isSubsetOf(described);
    }
  }

  @Test
  void everyReferenceLeadsSomewhere() {
    assertThat(document.findValuesAsText("$ref"))
        .isNotEmpty()
        .noneMatch(reference -> document.at(reference.substring(1)).isMissingNode());
  }
}
