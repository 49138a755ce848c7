package dev.switchback.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.config.ConfigException;
import dev.switchback.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopologyTest {
  @TempDir Path dir;

  private JsonNode routes(String list) throws IOException {
    String text =
        "gateway: {backend: 'http://127.0.0.1:9000'}\nchannels: {a: {}, b: {}}\nroutes: [%s]"
            .formatted(list);
    Config config = Config.load(Files.writeString(dir.resolve("switchback.yml"), text), Map.of());
    return Json.MAPPER.valueToTree(config.topology().forScripts()).path("routes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {match: {path: /a}, action: follow}, {match: {path: /b}}  | routes[1] default
          {name: cards, match: {path: /a}}, {action: pass}          | cards
          {match: {path: /}, action: pay}                           | routes[0]
          {match: {method: GET}, action: pass}                      | default
          {match: {fields: {method: card}}, action: pass}           | default
          {match: {amount: {min: 1}}, action: pass}                 | default
          """)
  void itHasTheRoutesThatChooseAndDefaultIfAnythingIsLeftForIt(String list, String names)
      throws IOException {
    assertThat(routes(list).findValuesAsText("name")).containsExactly(names.split(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {action: pay}                                   | true
          {channels: [a]}                                 | true
          {channels: [a], match: {method: [GET, POST]}}   | true
          {channels: [a], match: {method: GET}}           | false
          {match: {path: /pages}}                         | false
          """)
  void aRouteIsForPaymentsIfItPaysOrNamesChannelsForWrites(String route, boolean expected)
      throws IOException {
    assertThat(routes(route).at("/0/is_for_payments").asBoolean()).isEqualTo(expected);
  }

  @Test
  void segmentsAreOneFieldOrAFewOfARouteThatPrefersApproval() throws IOException {
    assertThat(routes("{prefer: approval, segment_by: card.scheme}").at("/0/segment_by"))
        .hasToString("[\"card.scheme\"]");
    assertThatThrownBy(() -> routes("{segment_by: [scheme]}"))
        .hasMessageContaining("routes[0].segment_by: needs `prefer: approval`");
    assertThatThrownBy(() -> routes("{prefer: approval, segment_by: [a, b, c, d]}"))
        .hasMessageContaining("routes[0].segment_by: takes at most 3 fields");
  }

  @Test
  void lastResortIsOnByDefaultAndOnlyForRoutesThatChoose() throws IOException {
    assertThat(
            routes("{match: {path: /a}, last_resort: false}, {action: pay}")
                .findValuesAsText("last_resort"))
        .containsExactly("false", "true");
    assertThatThrownBy(() -> routes("{action: pass, last_resort: true}"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("routes[0].last_resort: only the actions");
  }
}
