package dev.switchback.provider.epay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.switchback.config.ConfigFile;
import dev.switchback.json.Json;
import dev.switchback.provider.Provider.Download;
import dev.switchback.provider.ProviderException;
import dev.switchback.statement.Oddity;
import dev.switchback.statement.Row;
import dev.switchback.statement.StatementConfig;
import dev.switchback.statement.StatementReader;
import dev.switchback.statement.file.StatementFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EpayStatementTest {
  @TempDir Path folder;

  private final List<Trade> orders = new ArrayList<>();
  private final List<Row> rows = new ArrayList<>();
  private final List<Oddity> oddities = new ArrayList<>();
  private int furthestOffset;

  /** Times are days and hours of December 2026. */
  private void listed(String number, int status, String money, String created, String paid) {
    orders.add(
        Trade.of(
            Json.MAPPER.valueToTree(
                Map.of(
                    "out_trade_no",
                    number,
                    "trade_no",
                    "t" + orders.size(),
                    "status",
                    status,
                    "money",
                    money,
                    "getmoney",
                    number.equals("with_fee") ? "9.94" : "",
                    "addtime",
                    "2026-12-" + created,
                    "endtime",
                    "2026-12-" + paid))));
  }

  private Download save(ZoneId zone, long maxBytes) throws ProviderException {
    OrderList list =
        new OrderList(
            (offset, limit) -> {
              furthestOffset = Math.max(furthestOffset, offset);
              return orders.stream().skip(offset).limit(limit).toList();
            });
    return new EpayStatement(LocalDate.of(2026, 12, 25), zone, null)
        .save(list, folder.resolve("day"), maxBytes);
  }

  private StatementReader.Summary read(ZoneId zone) throws IOException, ProviderException {
    assertThat(save(zone, 1 << 20)).isEqualTo(Download.SAVED);
    Path settings =
        Files.writeString(folder.resolve("s.yml"), "{format: epay, time_zone: \"" + zone + "\"}");
    StatementConfig config =
        ConfigFile.read(settings, Map.of(), keys -> StatementConfig.read(keys, null));
    return StatementFile.read(
        folder.resolve("day"), "day", config, rows::add, oddities::add, share -> {});
  }

  @Test
  void theDayHoldsWhatWasPaidOnItWheneverItWasCreatedAndNoRefund() throws Exception {
    listed("next_day", 1, "1.00", "25 23:59:00", "26 00:00:00");
    listed("with_fee", 1, "10.00", "25 23:00:00", "25 23:59:59");
    listed("unpaid", 0, "1.00", "25 12:00:00", "");
    listed("refunded", 2, "0.5", "24 23:59:00", "25 00:00:00");
    for (int i = 0; i < 120; i++) {
      listed("earlier_" + i, 1, "1.00", "20 10:00:00", "20 10:01:00");
    }
    listed("paid_late", 1, "3", "16 10:00:00", "25 10:00:00");

    StatementReader.Summary summary = read(ZoneId.of("Asia/Shanghai"));

    assertThat(rows)
        .containsExactly(
            new Row(false, "with_fee", 1000, Instant.parse("2026-12-25T15:59:59Z"), "t1"),
            new Row(false, "refunded", 50, Instant.parse("2026-12-24T16:00:00Z"), "t3"),
            new Row(false, "paid_late", 300, Instant.parse("2026-12-25T02:00:00Z"), "t124"));
    assertThat(oddities).isEmpty();
    assertThat(summary.fees()).isEqualTo(Map.of("", 6L));
    assertThat(summary.listsRefunds()).isFalse();
  }

  @Test
  void anotherTimeZoneMovesTheDayAndNotTheTimes() throws Exception {
    listed("in", 1, "1", "26 07:00:00", "26 07:59:59");
    listed("out", 1, "1", "25 07:00:00", "25 07:59:59");

    assertThat(read(ZoneId.of("UTC")).fees()).isEmpty();
    assertThat(rows)
        .extracting(Row::order, Row::time)
        .containsExactly(tuple("in", Instant.parse("2026-12-25T23:59:59Z")));
  }

  @Test
  void aRowsOwnFaultMakesOnlyThatRowOdd() throws Exception {
    listed("frozen", 3, "2.00", "25 10:00:00", "25 10:01:00");
    listed("timeless", 1, "2.00", "25 10:00:00", "");
    listed("priceless", 1, "n/a", "25 10:00:00", "25 10:01:00");
    listed("negative", 1, "-2.00", "25 10:00:00", "25 10:01:00");
    listed("two\nlines", 1, "2.00", "25 10:00:00", "25 10:01:00");
    for (int i = 0; i < 20; i++) {
      listed("sound," + i, 1, "2.00", "25 10:00:00", "25 10:01:00");
    }

    read(ZoneId.of("Asia/Shanghai"));

    assertThat(rows).extracting(Row::order).hasSize(20).startsWith("sound,0");
    assertThat(oddities)
        .extracting(Oddity::order)
        .containsExactly("frozen", "timeless", "priceless", "negative", "");
  }

  @Test
  void readingEndsWhereOrdersAreTooOldToBePaidOnTheDay() throws Exception {
    for (int i = 0; i < 1000; i++) {
      listed("old_" + i, 1, "1.00", "14 10:00:00", "14 10:01:00");
    }

    assertThat(save(ZoneOffset.ofHours(8), 1 << 20)).isEqualTo(Download.NO_TRADES);
    assertThat(furthestOffset).isZero();
  }

  @Test
  void aForkThatCannotPageServesWhileItsOnlyPageReachesBackFarEnough() throws Exception {
    listed("of_the_day", 1, "1.00", "25 10:00:00", "25 10:01:00");
    for (int i = 0; i < 49; i++) {
      listed("old_" + i, 1, "1.00", "14 10:00:00", "14 10:01:00");
    }
    Path file = folder.resolve("day");

    new EpayStatement(LocalDate.of(2026, 12, 25), Trade.BEIJING, null)
        .save(new OrderList((offset, limit) -> orders), file, 1 << 20);

    assertThat(Files.readString(file)).contains("of_the_day").doesNotContain("old_");
  }

  @Test
  void neitherOneWrongTimeNorAListThatRunsOldestFirstEndsTheReading() throws Exception {
    for (int i = 0; i < 120; i++) {
      listed("a" + i, 1, "1.00", i == 49 ? "01 10:00:00" : "25 10:00:00", "25 10:01:00");
    }
    read(Trade.BEIJING);
    assertThat(rows).hasSize(120);

    orders.clear();
    rows.clear();
    for (int i = 0; i < 120; i++) {
      listed("b" + i, 1, "1.00", "01 10:%02d:00".formatted(i / 2), "01 11:00:00");
    }
    listed("newest", 1, "1.00", "25 10:00:00", "25 10:01:00");
    read(Trade.BEIJING);
    assertThat(rows).extracting(Row::order).containsExactly("newest");
  }

  @Test
  void aDayOverTheSizeLimitIsRefused() {
    listed("a", 1, "1.00", "25 10:00:00", "25 10:01:00");

    assertThatThrownBy(() -> save(ZoneOffset.ofHours(8), 60)).hasMessageContaining("max_size");
  }
}
