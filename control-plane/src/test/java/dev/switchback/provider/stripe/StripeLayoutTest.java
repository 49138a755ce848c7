package dev.switchback.provider.stripe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.switchback.Refusal;
import dev.switchback.config.InlineSection;
import dev.switchback.config.ProviderConfig;
import dev.switchback.statement.Oddity;
import dev.switchback.statement.Row;
import dev.switchback.statement.Row.Standing;
import dev.switchback.statement.StatementConfig;
import dev.switchback.statement.StatementReader;
import dev.switchback.statement.file.StatementFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StripeLayoutTest {
  private static final String COLUMNS = "reporting_category,currency,gross,payment_intent_id";
  private static final Instant NOON = Instant.parse("2030-03-04T12:00:00Z");

  @TempDir Path folder;
  private final List<Row> rows = new ArrayList<>();
  private final List<Oddity> odd = new ArrayList<>();
  private String settings = "";
  private String provider = "";

  @Test
  void aRowIsNamedByItsIntentOrElseItsCharge() throws IOException {
    read(
        ",source_id,charge_id,payment_metadata[order_id]",
        "charge,usd,9.90,pi_1,ch_1,ch_1,A1",
        "charge,usd,80,,ch_2,,",
        "refund,usd,-4.50,pi_1,re_1,ch_1,A1",
        "refund,usd,-1.00,,re_2,ch_2,");

    assertThat(rows)
        .containsExactly(
            new Row(false, "pi_1", 990, NOON, "pi_1", "", Standing.MOVED, "USD", "A1"),
            new Row(false, "ch_2", 8000, NOON, "ch_2", "", Standing.MOVED, "USD", ""),
            new Row(true, "pi_1", 450, NOON, "pi_1", "re_1", Standing.MOVED, "USD", "A1"),
            new Row(true, "ch_2", 100, NOON, "ch_2", "re_2", Standing.MOVED, "USD", ""));
  }

  @Test
  void aReportThatStopsInAnIdIsCutOff() {
    String text =
        "created_utc," + COLUMNS + ",description\n2030-03-04 12:00:00,charge,usd,9.90,pi_";

    assertThatThrownBy(() -> readFile(text)).hasMessageContaining("cut off");
  }

  @Test
  void aDayOfBankDebitsAndDisputesIsNotTakenForAWrongSetting() throws IOException {
    String debit = "charge,eur,1.00,pi_1,sepa_debit";

    read(",payment_method_type", debit, debit, debit, "dispute,eur,-1.00,pi_2,card");

    assertThat(odd).hasSize(4);
  }

  @Test
  void theOrderIsUnderTheKeyThatTheSettingsName() throws IOException {
    settings = ", order_metadata: cart";

    read(",payment_metadata[order_id],payment_metadata[cart]", "charge,usd,1.00,pi_1,X,C7");

    assertThat(rows).extracting(Row::merchantOrder).containsExactly("C7");
  }

  @Test
  void aChannelWithAProviderNamesTheKeyThereAlone() throws IOException {
    provider = "provider: {type: stripe, secret_key: sk_test_1, order_metadata: cart}";

    read(",payment_metadata[order_id],payment_metadata[cart]", "charge,usd,1.00,pi_1,X,C7");

    assertThat(rows).extracting(Row::merchantOrder).containsExactly("C7");
    settings = ", order_metadata: basket";
    assertThatThrownBy(() -> read("")).hasMessageContaining("provider.order_metadata");
  }

  @ParameterizedTest
  @CsvSource({
    "1200, jpy, 1200, JPY",
    "1200.00, jpy, 1200, JPY",
    "500.00, isk, 500, ISK",
    "5000, mga, 500000, MGA",
    "1.250, kwd, 1250, KWD",
    "7.50, eur, 750, EUR"
  })
  void theAmountIsTheCustomersInIsoMinorUnits(String text, String code, long minor, String iso)
      throws IOException {
    read(
        ",customer_facing_amount,customer_facing_currency",
        "charge,usd,8.11,pi_1,%s,%s".formatted(text, code),
        "refund,usd,-8.11,pi_1,-%s,%s".formatted(text, code));

    assertThat(rows)
        .extracting(Row::amount, Row::currency)
        .containsExactly(tuple(minor, iso), tuple(minor, iso));
  }

  @Test
  void onlyTheColumnThatIsNotInUtcFollowsTheTimeZone() throws IOException {
    settings = ", time_zone: Asia/Tokyo";

    read("", "charge,usd,1.00,pi_1");
    readFile("created," + COLUMNS + "\n2030-03-04 21:00:00,charge,usd,1.00,pi_1\n");

    assertThat(rows).extracting(Row::time).containsExactly(NOON, NOON);
  }

  @Test
  void feesAreTotalledBySettlementCurrencyAndTheMerchantsOwnMoneyIsLeftOut() throws IOException {
    var summary =
        read(
            ",fee",
            "charge,usd,10.00,pi_1,0.59",
            "charge,jpy,1000,pi_2,36",
            "dispute,usd,-10.00,pi_1,15.00",
            "fee,usd,-2.00,,0.40",
            "network_cost,usd,0.10,,0.00",
            "payout,usd,-500.00,,0.00",
            "transfer,usd,-5.00,,");

    assertThat(summary.fees()).isEqualTo(Map.of("USD", 59L + 1500 + 240 - 10, "JPY", 36L));
    assertThat(rows).hasSize(2);
    assertThat(odd).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "dispute, -3.00, -300",
    "dispute_reversal, 3.00, 300",
    "charge_failure, -3.00, -300",
    "refund_failure, 3.00, 300",
    "partial_capture_reversal, -3.00, -300",
    "something_new, 3.00, 300",
    "charge, -3.00, -300",
    "refund, 3.00, 300"
  })
  void whatIsNoPlainPaymentOrRefundIsOddAndNamesItsOrder(String category, String gross, long minor)
      throws IOException {
    read("", "%s,eur,%s,pi_1".formatted(category, gross));

    assertThat(rows).isEmpty();
    assertThat(odd)
        .extracting(Oddity::order, Oddity::amount, Oddity::currency)
        .containsExactly(tuple("pi_1", minor, "EUR"));
  }

  @Test
  void aReportCannotVouchForWhatMayYetFail() throws IOException {
    read(
        ",source_id,payment_method_type",
        "charge,eur,1.00,pi_1,py_1,ideal",
        "charge,eur,1.00,pi_2,py_2,sepa_debit",
        "charge,eur,1.00,pi_3,py_3,",
        "refund,eur,-1.00,pi_1,pyr_1,ideal");

    assertThat(rows)
        .extracting(Row::order, Row::standing)
        .containsExactly(tuple("pi_1", Standing.MOVED), tuple("pi_1", Standing.UNDER_WAY));
    assertThat(odd).extracting(Oddity::order).containsExactly("pi_2", "pi_3");
    assertThat(odd.get(1).cause()).contains("payment_method_type");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "created_utc",
        "reporting_category",
        "currency",
        "gross",
        "payment_intent_id",
        "customer_facing_amount",
        "customer_facing_currency"
      })
  void aReportThatLacksAColumnIsRefusedByItsName(String column) {
    String header = "created_utc," + COLUMNS + ",customer_facing_amount,customer_facing_currency";

    assertThatThrownBy(() -> readFile(header.replaceFirst("\\b" + column, "other") + "\n"))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("column " + column);
  }

  private StatementReader.Summary read(String moreColumns, String... lines) throws IOException {
    StringBuilder text = new StringBuilder("created_utc," + COLUMNS + moreColumns + "\n");
    for (String line : lines) {
      text.append("\"2030-03-04 12:00:00\",").append(line).append('\n');
    }
    return readFile(text.toString());
  }

  private StatementReader.Summary readFile(String text) throws IOException {
    StatementConfig config =
        InlineSection.readFile(
            "statement: {format: stripe%s}\n%s".formatted(settings, provider),
            root ->
                StatementConfig.read(
                    root.section("statement"),
                    root.optionalSection("provider").map(ProviderConfig::read).orElse(null)));
    Path file = Files.writeString(folder.resolve("report.csv"), text);
    return StatementFile.read(file, "report.csv", config, rows::add, odd::add, share -> {});
  }
}
