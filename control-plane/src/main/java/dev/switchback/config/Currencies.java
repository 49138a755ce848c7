package dev.switchback.config;

import dev.switchback.files.Resources;
import dev.switchback.json.Json;
import java.util.Comparator;
import java.util.Currency;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * ISO 4217's codes and minor units. The table of minor units is the gateway's and not the JDK's, so
 * that both read an amount alike. It lists the currencies that do not have two decimals.
 */
public final class Currencies {
  public static final int USUAL_EXPONENT = 2;

  private static final String TABLE = "gateway/lib/switchback/request/currencies.json";
  private static final Map<String, Integer> EXPONENTS = load();
  private static final Map<String, Set<String>> SPELLINGS = spellingsByCode();

  private record Listed(String code, String number, int exponent) {}

  private Currencies() {}

  /**
   * How many decimals a major amount has, by alphabetic code in any case or by numeric code. Two
   * for a code that ISO 4217 lacks.
   */
  public static int exponent(String code) {
    return EXPONENTS.getOrDefault(code.toUpperCase(Locale.ROOT), USUAL_EXPONENT);
  }

  /** Every spelling, in upper case, of the codes whose exponent is not the usual one. */
  public static Map<String, Integer> unusualExponents() {
    return EXPONENTS;
  }

  /** Every code, in upper case, that names the same currency as this one, which is among them. */
  public static Set<String> spellings(String code) {
    String upper = code.toUpperCase(Locale.ROOT);
    return SPELLINGS.getOrDefault(upper, Set.of(upper));
  }

  /** The spelling under which amounts are added up: CNY for cny, RMB and 156 too. */
  public static String code(String spelling) {
    return spellings(spelling).stream()
        .filter(code -> code.chars().allMatch(Character::isLetter))
        .min(Comparator.naturalOrder())
        .orElse(spelling.toUpperCase(Locale.ROOT));
  }

  /** {@link #spellings} of each code that ISO 4217 has, joined by spaces. */
  public static Map<String, String> allSpellings() {
    Map<String, String> joined = new TreeMap<>();
    SPELLINGS.forEach((code, codes) -> joined.put(code, String.join(" ", new TreeSet<>(codes))));
    return joined;
  }

  private static Map<String, Set<String>> spellingsByCode() {
    Map<String, Set<String>> byCode = new HashMap<>();
    for (Currency currency : Currency.getAvailableCurrencies()) {
      List<String> codes = codes(currency.getCurrencyCode(), currency.getNumericCodeAsString());
      // A currency and its successor may have one number.
      codes.forEach(code -> byCode.computeIfAbsent(code, none -> new HashSet<>()).addAll(codes));
    }
    byCode.replaceAll((code, codes) -> Set.copyOf(codes));
    return byCode;
  }

  /** As a JSON number, 048 is 48. RMB is not in ISO 4217, but merchants write it for the yuan. */
  private static List<String> codes(String letters, String number) {
    return letters.equals("CNY")
        ? List.of(letters, number, "RMB")
        : List.of(letters, number, Integer.valueOf(number).toString());
  }

  private static Map<String, Integer> load() {
    Map<String, Integer> exponents = new HashMap<>();
    for (Listed currency : Json.read(Resources.text(TABLE), Listed[].class)) {
      codes(currency.code(), currency.number())
          .forEach(code -> exponents.put(code, currency.exponent()));
    }
    return Map.copyOf(exponents);
  }
}
