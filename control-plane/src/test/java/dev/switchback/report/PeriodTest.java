package dev.switchback.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.switchback.http.Days;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeriodTest {
  private static final ZoneId SHANGHAI = ZoneId.of("Asia/Shanghai");
  private static final Instant EARLY_ON_THE_25TH = Instant.parse("2026-12-24T17:00:00Z");

  private static Period of(LocalDate from, LocalDate to) {
    return Period.of(new Days(from, to, SHANGHAI), EARLY_ON_THE_25TH);
  }

  @ParameterizedTest
  @CsvSource({
    ",, 2026-12-25, 2026-12-25",
    "2026-12-01,, 2026-12-01, 2026-12-25",
    ", 2026-12-01, 2026-12-01, 2026-12-01",
    "2027-01-01,, 2027-01-01, 2027-01-01"
  })
  void anEndThatIsLeftOutFollowsFromTheOtherAndFromTodayInItsZone(
      LocalDate from, LocalDate to, LocalDate first, LocalDate last) {
    assertThat(of(from, to)).isEqualTo(new Period(first, last, SHANGHAI));
  }

  @Test
  void aQuarterIsTheLongest() {
    LocalDate july = LocalDate.parse("2026-07-01");

    assertThat(of(july, LocalDate.parse("2026-09-30")).days()).hasSize(92);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> of(july, LocalDate.parse("2026-10-01")))
        .withMessage("a report covers at most 92 days, and 2026-07-01 to 2026-10-01 is 93");
  }

  @Test
  void aDayAtTheEndOfTimeIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> of(LocalDate.MAX, LocalDate.MAX))
        .withMessageContaining("1970 to 9999");
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, 2026-03-29, 23",
    "Europe/Berlin, 2026-10-25, 25",
    "America/Santiago, 2026-09-06, 23"
  })
  void aDayOnWhichTheClocksChangeHasItsTrueLength(ZoneId zone, LocalDate day, int hours) {
    Period period = new Period(day, day, zone);

    assertThat(Duration.between(period.startOf(day), period.endOf(day))).hasHours(hours);
  }
}
