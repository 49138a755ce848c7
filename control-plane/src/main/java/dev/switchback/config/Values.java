package dev.switchback.config;

import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsers for {@link Section}. */
public final class Values {
  private static final Pattern SIZE =
      Pattern.compile("(\\d{1,9}) ?(?:([KMG])(?:i?B)?|B)?", Pattern.CASE_INSENSITIVE);

  private Values() {}

  public static String text(String text) {
    return text;
  }

  public static Secret secret(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("is empty");
    }
    return new Secret(text);
  }

  public static Duration duration(String text) {
    Duration duration = Durations.parse(text);
    if (duration.isZero()) {
      throw new IllegalArgumentException("must be at least 1ms");
    }
    return duration;
  }

  public static Duration durationOrZero(String text) {
    return Durations.parse(text);
  }

  public static boolean bool(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw expected("true or false", text);
    };
  }

  public static long bytes(String text) {
    Matcher size = SIZE.matcher(text);
    if (!size.matches() || Long.parseLong(size.group(1)) == 0) {
      throw expected("a size such as 64KiB or 1MiB", text);
    }
    String unit = size.group(2);
    int power = unit == null ? 0 : "KMG".indexOf(unit.toUpperCase(Locale.ROOT)) + 1;
    return Long.parseLong(size.group(1)) << (10 * power);
  }

  public static Function<String, Integer> integer(int min, int max) {
    return text -> {
      if (!text.matches("[-+]?\\d{1,10}")
          || Long.parseLong(text) < min
          || Long.parseLong(text) > max) {
        throw expected("a whole number from " + min + " to " + max, text);
      }
      return Integer.parseInt(text);
    };
  }

  public static Function<String, Double> decimal(double min, double max) {
    return text -> {
      double value = text.matches("[-+]?\\d*\\.?\\d+") ? Double.parseDouble(text) : Double.NaN;
      if (Double.isNaN(value) || value < min || value > max) {
        throw expected("a number from " + plain(min) + " to " + plain(max), text);
      }
      return value;
    };
  }

  /** An enum constant in any case, with {@code -} or {@code _} between words. */
  public static <E extends Enum<E>> Function<String, E> choice(Class<E> type) {
    return named(List.of(type.getEnumConstants()), Enum::name);
  }

  public static <T> Function<String, T> named(List<T> choices, Function<T, String> nameOf) {
    return text -> {
      List<String> names = choices.stream().map(choice -> spelt(nameOf.apply(choice))).toList();
      int index = names.indexOf(spelt(text));
      if (index < 0) {
        throw expected("one of " + String.join(", ", names), text);
      }
      return choices.get(index);
    };
  }

  public static Address address(String text) {
    return Address.parse(text);
  }

  /** The message leaves the value out: a URL may hold a secret. */
  public static URI httpUrl(String text) {
    return url(text, List.of("http", "https"));
  }

  /** A URL that paths are appended to. */
  public static URI baseUrl(String text) {
    return httpUrl(text.replaceFirst("/$", ""));
  }

  public static URI url(String text, List<String> schemes) {
    URI url;
    try {
      url = new URI(text).parseServerAuthority();
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("is not a URL: " + e.getReason(), e);
    }
    if (url.getHost() == null || url.getScheme() == null || !schemes.contains(url.getScheme())) {
      throw new IllegalArgumentException(
          "expected a URL that starts with " + String.join(":// or ", schemes) + ":// and a host");
    }
    if (url.getPort() == 0 || url.getPort() > 65535) {
      throw new IllegalArgumentException("the URL's port must be from 1 to 65535");
    }
    return url;
  }

  public static String field(String text) {
    if (text.length() > 200 || !text.matches("[^.\\s]+(\\.[^.\\s]+)*")) {
      throw expected("a field's name, such as out_trade_no or amount.total", text);
    }
    return text;
  }

  /** Such as a provider's number for a merchant or an application. */
  public static String identifier(String text) {
    if (!text.matches("\\w{1,32}")) {
      throw expected("up to 32 letters and digits", text);
    }
    return text;
  }

  public static String headerName(String text) {
    if (!text.matches("[A-Za-z0-9][A-Za-z0-9_-]*")) {
      throw expected("a header name of letters, digits, - and _", text);
    }
    return text;
  }

  public static ZoneId zone(String text) {
    try {
      return ZoneId.of(text);
    } catch (DateTimeException e) {
      throw expected("a time zone such as Asia/Shanghai or +08:00", text);
    }
  }

  public static IllegalArgumentException expected(String what, String found) {
    return new IllegalArgumentException("expected " + what + ", not '" + found + "'");
  }

  private static String spelt(String name) {
    return name.toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static String plain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }

  public static LocalDate day(String text) {
    try {
      return LocalDate.parse(
          text,
          text.contains("-") ? DateTimeFormatter.ISO_LOCAL_DATE : DateTimeFormatter.BASIC_ISO_DATE);
    } catch (DateTimeParseException e) {
      throw expected("a day such as 2026-12-25", text);
    }
  }
}
