package dev.switchback.sandbox.web;

import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** URL-encoded fields, in whichever charset the sender declares. */
public final class Form {
  private Form() {}

  public static SortedMap<String, String> parse(@Nullable String text, Charset charset) {
    SortedMap<String, String> fields = new TreeMap<>();
    for (String pair : (text == null ? "" : text).split("&", -1)) {
      int equals = pair.indexOf('=');
      if (equals > 0) {
        fields.put(
            URLDecoder.decode(pair.substring(0, equals), charset),
            URLDecoder.decode(pair.substring(equals + 1), charset));
      }
    }
    return fields;
  }

  public static String encode(Map<String, String> fields, Charset charset) {
    return fields.entrySet().stream()
        .map(field -> field.getKey() + "=" + URLEncoder.encode(field.getValue(), charset))
        .collect(joining("&"));
  }

  /** What providers sign: the non-empty fields, sorted and joined without encoding. */
  public static String signedText(SortedMap<String, String> fields, Set<String> omitted) {
    return fields.entrySet().stream()
        .filter(field -> !field.getValue().isEmpty() && !omitted.contains(field.getKey()))
        .map(field -> field.getKey() + "=" + field.getValue())
        .collect(joining("&"));
  }
}
