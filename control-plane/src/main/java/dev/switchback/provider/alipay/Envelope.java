package dev.switchback.provider.alipay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import dev.switchback.provider.Fault;
import dev.switchback.provider.ProviderException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * An answer of Alipay's gateway. The signature covers one member exactly as it was written. So,
 * like a callback, it is read as ISO-8859-1, one character for each byte, in GBK or UTF-8 alike.
 */
record Envelope(String member, String sign, String certificateSerial) {

  static Envelope open(byte[] body, String method) throws ProviderException {
    Map<String, String> members = members(new String(body, ISO_8859_1));
    String member =
        members.getOrDefault(method.replace('.', '_') + "_response", members.get("error_response"));
    if (member == null) {
      throw notAnAnswer();
    }
    return new Envelope(
        member, members.getOrDefault("sign", ""), members.getOrDefault("alipay_cert_sn", ""));
  }

  /** Only errors come in GBK, and of those we read the ASCII codes. */
  JsonNode content() {
    return Json.tree(new String(signedBytes(), UTF_8));
  }

  byte[] signedBytes() {
    return member.getBytes(ISO_8859_1);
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
