package dev.switchback.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.config.Values;
import dev.switchback.files.FileProblems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description =
        "Ask the running gateway what it finds in a request, and which channel it would get.",
    footer = {
      "",
      "Nothing is forwarded, claimed or counted.",
      "",
      "Examples:",
      "  switchback explain /payments -H 'Idempotency-Key: k1' -d '{\"amount\":1999}'",
      "  switchback explain '/orders?out_trade_no=A1' -X GET -H 'X-Region: hk' --json"
    })
final class ExplainCommand extends JsonCommand {
  record Header(String name, String value) {}

  record Described(
      String method,
      String target,
      List<Header> headers,
      @JsonProperty("body_base64") String body) {}

  @Parameters(
      paramLabel = "PATH",
      defaultValue = "/",
      description = "The path, with any query (default: /).")
  private String target = "/";

  @Option(
      names = {"-X", "--method"},
      paramLabel = "METHOD",
      description = "The method (default: POST).")
  private String method = "POST";

  @Option(
      names = {"-H", "--header"},
      paramLabel = "'NAME: VALUE'",
      description = "A header; may be repeated.")
  private List<String> headerLines = new ArrayList<>();

  @Option(
      names = {"-d", "--body"},
      paramLabel = "TEXT|@FILE",
      description =
          "The body. Without a Content-Type it is JSON if it starts with { or [, or else a form.")
  private @Nullable String body;

  @Override
  public Integer call() {
    if (!target.matches("/[^\\s\\p{Cc}]*")) {
      throw usageError(
          "PATH starts with / and has no spaces, as in /payments; not '" + target + "'");
    }
    if (!method.matches("[A-Za-z_-]+")) {
      throw usageError("--method is a word such as POST, not '" + method + "'");
    }
    byte[] bytes = bodyBytes();
    Described request =
        new Described(
            method.toUpperCase(Locale.ROOT),
            target,
            headers(new String(bytes, UTF_8)),
            Base64.getEncoder().encodeToString(bytes));
    JsonNode explanation = ApiClient.gateway(config()).post("/_switchback/explain", request);
    print(explanation, new ExplanationReport(explanation, out(), ansi())::print);
    return ExitCode.OK;
  }

  private byte[] bodyBytes() {
    if (body == null || !body.startsWith("@")) {
      return body == null ? new byte[0] : body.getBytes(UTF_8);
    }
    Path file = Path.of(body.substring(1));
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw usageError("--body: " + file + " " + FileProblems.describe(e));
    }
  }

  private List<Header> headers(String text) {
    List<Header> headers = new ArrayList<>(headerLines.stream().map(this::header).toList());
    if (!text.isEmpty()
        && headers.stream().noneMatch(header -> header.name().equalsIgnoreCase("Content-Type"))) {
      boolean isJson = text.matches("(?s)\\s*[{\\[].*");
      headers.add(
          new Header(
              "Content-Type", isJson ? "application/json" : "application/x-www-form-urlencoded"));
    }
    return headers;
  }

  private Header header(String line) {
    int colon = line.indexOf(':');
    if (colon < 0) {
      throw usageError("--header is written 'Name: value', not '" + line + "'");
    }
    try {
      return new Header(
          Values.headerName(line.substring(0, colon)), line.substring(colon + 1).strip());
    } catch (IllegalArgumentException e) {
      throw usageError("--header: " + e.getMessage());
    }
  }
}
