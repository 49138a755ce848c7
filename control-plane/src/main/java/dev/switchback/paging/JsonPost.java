package dev.switchback.paging;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.switchback.Refusal;
import dev.switchback.http.BoundedHttp;
import dev.switchback.json.Json;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletionException;

/** Posts JSON. Failures name the receiver and never its URL, which may hold a secret. */
record JsonPost(BoundedHttp http) {
  private static final Duration TIMEOUT = Duration.ofSeconds(4);
  private static final int MAX_ANSWER_BYTES = 64 << 10;

  String send(String receiver, URI url, Object body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url)
            .header("Content-Type", "application/json; charset=utf-8")
            .POST(HttpRequest.BodyPublishers.ofString(Json.write(body)));
    if (url.getUserInfo() != null) {
      String login = Base64.getEncoder().encodeToString(url.getUserInfo().getBytes(UTF_8));
      request.header("Authorization", "Basic " + login);
    }
    HttpResponse<byte[]> answer;
    try {
      answer = http.send(request.build(), TIMEOUT, MAX_ANSWER_BYTES).join();
    } catch (CompletionException e) {
      throw new Refusal("no answer from " + receiver + ": " + BoundedHttp.describe(e), e);
    }
    if (answer.statusCode() / 100 != 2) {
      throw new Refusal(receiver + " answered " + answer.statusCode());
    }
    return new String(answer.body(), UTF_8);
  }
}
