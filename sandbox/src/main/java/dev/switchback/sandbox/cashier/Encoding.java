package dev.switchback.sandbox.cashier;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.switchback.sandbox.web.Form;
import dev.switchback.sandbox.web.Json;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.UUID;

/** The ways in which the cashier's clients write their fields. Values need no escaping. */
public enum Encoding {
  JSON,
  GBK_FORM,
  GBK_XML,
  MULTIPART;

  private static final Charset GBK = Charset.forName("GBK");

  public record Body(String type, String text, Charset charset) {
    public byte[] bytes() {
      return text.getBytes(charset);
    }
  }

  public Body of(Map<String, String> fields) {
    return switch (this) {
      case JSON -> {
        var body = Json.object();
        fields.forEach(body::put);
        yield new Body("application/json", body.toString(), UTF_8);
      }
      case GBK_FORM ->
          new Body("application/x-www-form-urlencoded; charset=GBK", Form.encode(fields, GBK), GBK);
      case GBK_XML -> {
        String elements = each(fields, "<%1$s><![CDATA[%2$s]]></%1$s>");
        String body = "<?xml version=\"1.0\" encoding=\"GBK\"?><xml>" + elements + "</xml>";
        yield new Body("text/xml", body, GBK);
      }
      case MULTIPART -> {
        String boundary = UUID.randomUUID().toString();
        String part =
            "--" + boundary + "\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n";
        String body = each(fields, part) + "--" + boundary + "--\r\n";
        yield new Body("multipart/form-data; boundary=" + boundary, body, UTF_8);
      }
    };
  }

  private static String each(Map<String, String> fields, String template) {
    return fields.entrySet().stream()
        .map(field -> template.formatted(field.getKey(), field.getValue()))
        .collect(joining());
  }
}
