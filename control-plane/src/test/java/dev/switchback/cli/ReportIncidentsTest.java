package dev.switchback.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.incident.Incident;
import dev.switchback.json.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportIncidentsTest {
  @Test
  void anIncidentIsAFewLinesInLocalTimeWithEachCurrencyApart() {
    Incident incident =
        Json.read(
            """
            {"channel":"bank","from":"2026-12-25T02:00:00Z","to":"2026-12-25T02:12:30Z",
             "length_ms":750000,"cause":"probes","reason":"HTTP 500\\u001b[2J","ending":"back",
             "failed":5,"recovered":3,"lost":2,"rerouted":40,"saved":38,"repeats_stopped":7,
             "turned_away":1,"turned_away_amounts":[{"currency":"CNY","total":990}],"unguarded_rerouted":4,
             "amounts":[{"currency":"CNY","failed":62500,"recovered":37500,"lost":25000,
               "rerouted":480000,"saved":455000},{"currency":"JPY","rerouted":900}]}
            """,
            Incident.class);
    StringWriter text = new StringWriter();

    new ReportIncidents(ZoneId.of("Asia/Shanghai"), new PrintWriter(text)).print(List.of(incident));

    assertThat(text)
        .hasToString(
            """

            Incidents: 1

            bank: from 2026-12-25 10:00:00 +08:00 for 12m30s, until 2026-12-25 10:12:30 +08:00
              Cause:  its probes failed: HTTP 500?[2J
              Failed: 5 (625.00 CNY). Of those, paid later: 3 (375.00 CNY)
              Cost:   orders lost: 2 (250.00 CNY). Not yet known: 0
              Saved:  sent to another channel: 40 (4800.00 CNY and 900 JPY). Of those, paid: 38 (4550.00 CNY)
              Guard:  repeats stopped: 7
              Also:   turned away, with no channel to take them: 1 (9.90 CNY)
              Also:   requests that are not guarded: 0 failed, 4 sent to another channel
            """);
  }
}
