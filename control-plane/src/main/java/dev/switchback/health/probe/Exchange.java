package dev.switchback.health.probe;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.switchback.crypto.Digests;
import dev.switchback.http.BoundedHttp;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;

/** One configured request, and the check of its answer. */
record Exchange(ProbeRequestConfig config, BoundedHttp http, InstantSource clock) {
  private static final int MAX_ANSWER_BYTES = 1 << 20;

  Answer perform(Map<String, String> orderVariables) throws ProbeFailure {
    Instant now = clock.instant();
    Map<String, String> variables = new HashMap<>(orderVariables);
    variables.put("timestamp", String.valueOf(now.getEpochSecond()));
    variables.put("timestamp_ms", String.valueOf(now.toEpochMilli()));
    variables.put("nonce", Digests.randomHex(16));
    Answer answer = send(Requests.build(config, name -> requireNonNull(variables.get(name))));
    Optional<String> difference = difference(answer);
    if (difference.isPresent()) {
      throw ProbeFailure.down(difference.get());
    }
    return answer;
  }

  Answer send(HttpRequest request) throws ProbeFailure {
    try {
      return Answer.of(http.send(request, timeout(), MAX_ANSWER_BYTES).join());
    } catch (CompletionException e) {
      throw ProbeFailure.down(BoundedHttp.describe(e));
    }
  }

  Duration timeout() {
    return config.timeout();
  }

  String host() {
    return URI.create(config.url().fill(variable -> "0")).getHost();
  }

  private Optional<String> difference(Answer answer) {
    List<Integer> statuses = config.expectStatus();
    if (statuses.isEmpty() ? !answer.isSuccess() : !statuses.contains(answer.status())) {
      String expected = statuses.stream().map(String::valueOf).collect(joining(" or "));
      return Optional.of(
          "status " + answer.status() + ", expected " + (statuses.isEmpty() ? "2xx" : expected));
    }
    if (config.expectBody() != null && !answer.text().contains(config.expectBody())) {
      return Optional.of("the answer lacks '" + config.expectBody() + "'");
    }
    return answer.difference(config.expectJson());
  }
}
