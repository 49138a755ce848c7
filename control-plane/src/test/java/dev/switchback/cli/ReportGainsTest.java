package dev.switchback.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.report.ApprovalGain;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Help.Ansi;

class ReportGainsTest {
  private static String text(List<String> unshifted, ApprovalGain... gains) {
    StringWriter text = new StringWriter();
    new ReportGains(new PrintWriter(text), Ansi.OFF).print(List.of(gains), unshifted);
    return text.toString();
  }

  @Test
  void aGainIsCalledAnEstimateAndEachDoubtIsNamed() {
    assertThat(
            text(
                List.of(),
                new ApprovalGain("cards", true, 10_000, 8980, 200, 480L, 273L, true),
                new ApprovalGain("even", true, 1000, 900, 20, -12L, 70L, true),
                new ApprovalGain("0a1b2c3d", false, 150, 140, 3, null, null, true)))
        .isEqualTo(
            """

            ROUTE     SHIFTED  SUCCEEDED  ESTIMATED GAIN      95% RANGE
            cards     10000    8980       +480 (+4.8 points)  +207 to +753
            even      1000     900        -12 (-1.2 points)   -82 to +58
            0a1b2c3d  150      140        -                   -

            The gain is an estimate: how many more first attempts succeeded than would have by the configured weights.
            even: the range includes 0, so the difference may be chance
            0a1b2c3d: the id of a route that was removed, or whose match has changed
            0a1b2c3d: too few attempts on the channels that approve less for an estimate: 3
            """);
  }

  @Test
  void aRouteWithNothingShiftedIsOneLineOfPlainText() {
    assertThat(text(List.of("cards\u001b[2J")))
        .isEqualTo(
            "\ncards?[2J: approval shifted no guarded payment, so there is no gain to estimate\n");
  }

  @Test
  void withoutSuchARouteNothingIsSaid() {
    assertThat(text(List.of())).isEmpty();
  }
}
