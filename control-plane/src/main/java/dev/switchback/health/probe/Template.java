package dev.switchback.health.probe;

import dev.switchback.config.Values;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text with {@code {variables}}. Other braces, such as those of JSON, are left as they are. */
public record Template(String text) {
  private static final Pattern VARIABLE = Pattern.compile("\\{([a-z_]+)}");

  static Template parse(String text, List<String> known) {
    Matcher variable = VARIABLE.matcher(text);
    while (variable.find()) {
      if (!known.contains(variable.group(1))) {
        throw Values.expected("one of {" + String.join("}, {", known) + "}", variable.group());
      }
    }
    return new Template(text);
  }

  static Map<String, Template> parseAll(Map<String, String> texts, List<String> known) {
    Map<String, Template> templates = new TreeMap<>();
    texts.forEach((name, text) -> templates.put(name, parse(text, known)));
    return templates;
  }

  public String fill(UnaryOperator<String> valueOf) {
    return VARIABLE
        .matcher(text)
        .replaceAll(variable -> Matcher.quoteReplacement(valueOf.apply(variable.group(1))));
  }

  /** A URL, header or body may hold a credential. */
  @Override
  public String toString() {
    return "(template)";
  }
}
