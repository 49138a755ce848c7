package dev.switchback.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The gateway's specs run the same cases. */
class SentinelPrimaryTest {
  record Case(String name, List<Map<String, String>> answers, String primary) {
    @Override
    public String toString() {
      return name;
    }
  }

  static List<Case> cases() throws IOException {
    Path table = Path.of("../gateway-lua/spec/cases/sentinels.json");
    return List.of(Json.read(Files.readString(table), Case[].class));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void thePrimaryIsTheSameWhicheverSentinelIsAskedFirst(Case example) {
    List<Map<String, String>> answers = new ArrayList<>(example.answers());
    for (int turn = 0; turn < answers.size(); turn++) {
      Collections.rotate(answers, 1);

      assertThat(SentinelPrimary.choose(answers)).hasToString(example.primary());
    }
  }
}
