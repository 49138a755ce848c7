package dev.switchback.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Currency;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CurrenciesTest {
  @Test
  void readsACodeAsTheGatewayDoes() throws IOException {
    JsonNode cases =
        Json.tree(Files.readString(Path.of("../gateway-lua/spec/cases/exponents.json")));

    assertThat(cases)
        .isNotEmpty()
        .allSatisfy(
            example ->
                assertThat(Currencies.exponent(example.path("currency").asText()))
                    .as(example.path("name").asText())
                    .isEqualTo(example.path("exponent").asInt()));
  }

  @ParameterizedTest
  @CsvSource({
    "jpy, JPY 392",
    "392, JPY 392",
    "48, BHD 048 48",
    "rmb, CNY 156 RMB",
    "CNY, CNY 156 RMB",
    "points, POINTS"
  })
  void aCurrencyIsSpeltByItsLettersAndByItsNumber(String code, String spellings) {
    assertThat(Currencies.spellings(code)).containsExactlyInAnyOrder(spellings.split(" "));
  }

  @Test
  void agreesWithTheJdkOnEveryCurrencyThatHasAMinorUnit() {
    assertThat(Currency.getAvailableCurrencies())
        .filteredOn(currency -> currency.getDefaultFractionDigits() >= 0)
        .allSatisfy(
            currency ->
                assertThat(currency.getDefaultFractionDigits())
                    .isEqualTo(Currencies.exponent(currency.getCurrencyCode()))
                    .isEqualTo(Currencies.exponent(currency.getNumericCodeAsString())));
  }
}
