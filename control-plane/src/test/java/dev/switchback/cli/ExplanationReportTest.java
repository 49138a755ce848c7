package dev.switchback.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.json.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Help.Ansi;

class ExplanationReportTest {
  private static final String BY_SCHEME = "'prefer': 'approval', 'segment_by': ['scheme']";

  private static String printed(String members) {
    String explanation =
        """
        {'route': 'cards', 'action': 'pay', 'kind': 'guard', 'channel': 'acq', %s, 'channels': [
          {'name': 'acq', 'state': 'ACTIVE', 'share': 0.5, 'why': 'a', 'approval': {'rate': 0.9, 'samples': 2000}},
          {'name': 'bank', 'state': 'ACTIVE', 'share': 0.25, 'why': 'b', 'approval': {'samples': 70}},
          {'name': 'new', 'state': 'ACTIVE', 'share': 0.25, 'why': 'c', 'approval': {'samples': 0}}]}
        """
            .formatted(members);
    StringWriter text = new StringWriter();
    new ExplanationReport(
            Json.tree(explanation.replace('\'', '"')), new PrintWriter(text), Ansi.OFF)
        .print();
    return text.toString();
  }

  @Test
  void ratesAndSamplesStandBesideTheShares() {
    assertThat(printed("'prefer': 'approval'"))
        .doesNotContain("Segment")
        .contains(
            """
            CHANNEL  STATE   APPROVED  SAMPLES  SHARE  WHY
            acq      ACTIVE  90.0%     2000     50.0%  a
            bank     ACTIVE  unknown   70       25.0%  b
            new      ACTIVE  no data   0        25.0%  c
            """);
  }

  @Test
  void aRouteThatDoesNotLearnShowsNoRates() {
    assertThat(printed("'prefer': 'weight', 'segment_by': {}"))
        .contains("CHANNEL  STATE   SHARE  WHY")
        .doesNotContain("Segment");
  }

  @Test
  void theSegmentSaysWhoseRatesAreShown() {
    assertThat(printed(BY_SCHEME + ", 'segment': 'visa', 'is_segment_apart': true"))
        .contains("Segment  scheme = \"visa\", learned apart: the rates below are its own");
    assertThat(printed(BY_SCHEME + ", 'segment': 'j\u202ecb', 'is_segment_apart': false"))
        .contains(
            "scheme = \"j\\u{202E}cb\", not learned apart, so it borrows the rates of the whole route");
    assertThat(printed(BY_SCHEME)).contains("Segment  no usable scheme, so it borrows");
  }
}
