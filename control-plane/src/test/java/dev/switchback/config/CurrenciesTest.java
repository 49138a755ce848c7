package dev.switchback.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.switchback.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Currency;
import org.junit.jupiter.api.Test;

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
