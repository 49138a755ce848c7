package dev.switchback.provider.alipay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import dev.switchback.provider.Fault;
import dev.switchback.provider.ProviderException;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.jetty.http.MimeTypes;

/** An answer of Alipay's gateway. The signature covers one member exactly as it was written. */
record Envelope(String member, Charset charset, String sign, String certificateSerial) {
  static Envelope open(HttpResponse<byte[]> answer, String method) throws ProviderException {
    Charset charset = declaredCharset(answer);
    Map<String, String> members = members(new String(answer.body(), charset));
    String member =
        members.getOrDefault(method.replace('.', '_') + "_response", members.get("error_response"));
    if (member == null) {
      throw notAnAnswer();
    }
    return new Envelope(
        member,
        charset,
        members.getOrDefault("sign", ""),
        members.getOrDefault("alipay_cert_sn", ""));
  }

  /** Errors that arise before the request's charset is read come in GBK. */
  private static Charset declaredCharset(HttpResponse<?> answer) throws ProviderException {
    try {
      return answer
          .headers()
          .firstValue("Content-Type")
          .map(MimeTypes::getCharsetFromContentType)
          .map(Charset::forName)
          .orElse(UTF_8);
    } catch (IllegalArgumentException unknownCharset) {
      throw notAnAnswer();
    }
  }

  JsonNode content() {
    return Json.tree(member);
  }

  byte[] signedBytes() {
    return member.getBytes(charset);
  }

  /** Objects as their source text, and strings as their value. */
  private static Map<String, String> members(String text) throws ProviderException {
    Map<String, String> members = new HashMap<>();
    try (JsonParser parser = Json.MAPPER.createParser(text.toCharArray())) {
      parser.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION).nextToken();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String name = parser.currentName();
        JsonToken value = parser.nextToken();
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren();
        if (value == JsonToken.START_OBJECT) {
          members.put(name, text.substring(start, (int) parser.currentLocation().getCharOffset()));
        } else if (value == JsonToken.VALUE_STRING && !name.endsWith("_response")) {
          members.put(name, parser.getText());
        }
      }
      return members;
    } catch (IOException e) {
      throw notAnAnswer();
    }
  }

  private static ProviderException notAnAnswer() {
    return new ProviderException(Fault.DOWN, "HTTP 200 with a body that is no answer of Alipay's");
  }
}
