package dev.switchback.routing.config;

import dev.switchback.config.GatewayJson;
import dev.switchback.config.Section;
import dev.switchback.config.Values;
import dev.switchback.crypto.Digests;
import dev.switchback.json.Json;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which requests get which action and channels.
 *
 * @param channels empty for all of them
 * @param segmentBy the fields whose values have approval rates of their own
 * @param lastResort with no channel in rotation, it also uses those that probes keep out
 * @param mode null for the gateway's, like {@code timeout}
 * @param orderField null for that of {@code payments}, like the other two fields
 */
public record RouteConfig(
    @Nullable String name,
    @Nullable String path,
    List<String> methods,
    Conditions conditions,
    @Nullable AmountRange amount,
    Action action,
    List<String> channels,
    Preference prefer,
    List<String> segmentBy,
    boolean lastResort,
    @Nullable Mode mode,
    @Nullable Duration timeout,
    @Nullable String orderField,
    @Nullable String amountField,
    @Nullable String currencyField) {
  private static final String ORDER_SEGMENT = "{order}";
  private static final int MOST_SEGMENT_FIELDS = 3;
  private static final Set<String> READS = Set.of("GET", "HEAD", "OPTIONS");

  /** What a request that matches no route gets. */
  static final RouteConfig DEFAULT =
      new RouteConfig(
          null,
          null,
          List.of(),
          new Conditions(List.of(), List.of()),
          null,
          Action.ROUTE,
          List.of(),
          Preference.WEIGHT,
          List.of(),
          true,
          null,
          null,
          null,
          null,
          null);

  public enum Action {
    ROUTE,
    PAY,
    REFUND,
    FOLLOW,
    PASS;

    boolean choosesChannel() {
      return this == ROUTE || this == PAY;
    }
  }

  public enum Preference {
    WEIGHT,
    CHEAPEST,
    APPROVAL
  }

  /** Both ends are included, and are in the unit of the field itself. */
  public record AmountRange(
      @Nullable String field, @Nullable BigDecimal min, @Nullable BigDecimal max) {
    static AmountRange read(Section amount) {
      BigDecimal min = amount.optional("min", AmountRange::number).orElse(null);
      BigDecimal max = amount.optional("max", AmountRange::number).orElse(null);
      String field = amount.optional("field", Values::text).orElse(null);
      if (min == null && max == null) {
        throw amount.error("needs `min`, `max` or both");
      }
      if (min != null && max != null && min.compareTo(max) > 0) {
        throw amount.error("max", "is below `min`");
      }
      return new AmountRange(field, min, max);
    }

    private static BigDecimal number(String text) {
      if (!text.matches("\\d{1,30}(\\.\\d{1,30})?")) {
        throw Values.expected("an amount such as 5000 or 49.99", text);
      }
      return new BigDecimal(text);
    }

    Map<String, Object> forGateway() {
      return new GatewayJson()
          .with("field", field)
          .with("min", min == null ? null : min.toPlainString())
          .with("max", max == null ? null : max.toPlainString())
          .toMap();
    }
  }

  public static RouteConfig read(Section route, Set<String> channelNames, boolean hasOrderField) {
    Section match = route.sectionWithKeys("match");
    Action action = route.get("action", Values.choice(Action.class), Action.ROUTE);
    List<String> channels = route.list("channels", text -> channel(text, channelNames));
    if (channels.isEmpty() && route.has("channels")) {
      throw route.error("channels", "needs at least one channel; leave it out for all");
    }
    for (String key : List.of("channels", "prefer", "segment_by", "last_resort")) {
      if (route.has(key) && !action.choosesChannel()) {
        throw route.error(key, "only the actions `route` and `pay` choose a channel");
      }
    }
    Preference prefer = route.get("prefer", Values.choice(Preference.class), Preference.WEIGHT);
    Section amount = match.sectionWithKeys("amount");
    List<String> methods = match.list("method", RouteConfig::method);
    if (methods.isEmpty() && match.has("method")) {
      throw match.error("method", "needs at least one method; leave it out for all");
    }
    RouteConfig read =
        new RouteConfig(
            route.optional("name", RouteConfig::name).orElse(null),
            match.optional("path", RouteConfig::path).orElse(null),
            methods,
            Conditions.read(match),
            match.has("amount") ? AmountRange.read(amount) : null,
            action,
            channels.stream().distinct().toList(),
            prefer,
            segmentBy(route, prefer),
            route.get("last_resort", Values::bool, true),
            route.optional("mode", Values.choice(Mode.class)).orElse(null),
            route.optional("timeout", GatewayConfig::timeout).orElse(null),
            route.optional("order_field", Values::field).orElse(null),
            route.optional("amount_field", Values::field).orElse(null),
            route.optional("currency_field", Values::field).orElse(null));
    if (action == Action.REFUND && !hasOrderField && !read.namesOrder()) {
      throw route.error(
          "action",
          "a refund is capped by its order: set payments.order_field, or order_field on this route");
    }
    return read;
  }

  private static List<String> segmentBy(Section route, Preference prefer) {
    List<String> fields = route.list("segment_by", Values::field).stream().distinct().toList();
    if (!fields.isEmpty() && prefer != Preference.APPROVAL) {
      throw route.error("segment_by", "needs `prefer: approval` on this route");
    }
    if (fields.size() > MOST_SEGMENT_FIELDS) {
      throw route.error("segment_by", "takes at most " + MOST_SEGMENT_FIELDS + " fields");
    }
    return fields;
  }

  /** Whether it finds a request's order without {@code payments.order_field}. */
  public boolean namesOrder() {
    return orderField != null || (path != null && path.contains(ORDER_SEGMENT));
  }

  /** A route that is just left open to all channels may carry nothing but pages and logins. */
  boolean isForPayments() {
    boolean onlyReads = !methods.isEmpty() && READS.containsAll(methods);
    return action == Action.PAY || (!channels.isEmpty() && !onlyReads);
  }

  boolean catchesEverything() {
    return (path == null || path.equals("/"))
        && methods.isEmpty()
        && conditions.isEmpty()
        && amount == null;
  }

  private static String channel(String text, Set<String> known) {
    if (!known.contains(text)) {
      throw new IllegalArgumentException(
          "unknown channel '" + text + "'; the channels are " + String.join(", ", known));
    }
    return text;
  }

  private static String name(String text) {
    if (!text.matches("[\\p{L}\\p{M}\\p{N}_.-]{1,64}")) {
      throw Values.expected("1 to 64 letters, digits and _ . -", text);
    }
    return text;
  }

  /** Decoded, because nginx decodes the path that it is compared with. */
  private static String path(String text) {
    if (!text.matches("/[^?*\\p{Cc}]*") || text.contains("//")) {
      throw Values.expected("a path prefix such as /payments, with no query or wildcard", text);
    }
    if (text.replaceFirst("/\\{order}(?=/|$)", "/").matches(".*[{}].*")) {
      throw Values.expected(
          "{order} once, as a whole segment, and no other braces: /orders/{order}/pay", text);
    }
    return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
  }

  private static String method(String text) {
    if (!text.matches("[A-Za-z_-]+")) {
      throw Values.expected("a method such as POST, or a list of them", text);
    }
    return text.toUpperCase(Locale.ROOT);
  }

  /** Stays with the payments that the route takes, wherever it moves in the file. */
  String id() {
    String match =
        Json.write(Arrays.asList(path, methods, conditions.headers(), conditions.fields(), amount));
    return Digests.sha256Hex(match).substring(0, 8);
  }

  public Map<String, Object> forGateway() {
    return new GatewayJson()
        .with("id", id())
        .with("name", name)
        .with("path", path)
        .with("methods", methods)
        .with("conditions", conditions.forGateway())
        .with("amount", amount == null ? null : amount.forGateway())
        .with("action", action)
        .with("channels", channels)
        .with("prefer", prefer)
        .with("segment_by", segmentBy)
        .with("last_resort", lastResort)
        .with("mode", mode)
        .with("timeout_ms", timeout == null ? null : timeout.toMillis())
        .with("order_field", orderField)
        .with("amount_field", amountField)
        .with("currency_field", currencyField)
        .toMap();
  }
}
