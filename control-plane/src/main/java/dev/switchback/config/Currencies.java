package dev.switchback.config;

import dev.switchback.files.Resources;
import dev.switchback.json.Json;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * ISO 4217's minor units. The table is the gateway's and not the JDK's, so that both read an amount
 * alike. It lists the currencies that do not have two decimals.
 */
public final class Currencies {
  public static final int USUAL_EXPONENT = 2;

  private static final String TABLE = "gateway/lib/switchback/request/currencies.json";
  private static final Map<String, Integer> EXPONENTS = load();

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

  private static Map<String, Integer> load() {
    Map<String, Integer> exponents = new HashMap<>();
    for (Listed currency : Json.read(Resources.text(TABLE), Listed[].class)) {
      exponents.put(currency.code(), currency.exponent());
      exponents.put(currency.number(), currency.exponent());
      // As a JSON number, 048 is 48.
      exponents.put(currency.number().replaceFirst("^0+", ""), currency.exponent());
    }
    return Map.copyOf(exponents);
  }
}
