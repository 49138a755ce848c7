package dev.switchback.system.incident;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.incident.Incident;
import dev.switchback.json.Json;
import dev.switchback.system.harness.Answer;
import dev.switchback.system.harness.Stack;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;

/** Asks a daemon for the incidents of the days around now. */
final class Reports {
  private Reports() {}

  static JsonNode json(Stack stack) {
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    String days = "zone=UTC&from=%s&to=%s".formatted(today.minusDays(1), today.plusDays(1));
    Answer answer = stack.api("GET", "/v1/report?" + days, null);
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
    return answer.json().path("incidents");
  }

  static List<Incident> incidents(Stack stack) {
    return Json.MAPPER.convertValue(json(stack), new TypeReference<>() {});
  }
}
