package dev.switchback.health;

import static dev.switchback.health.HealthSettings.health;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.switchback.config.ConfigException;
import dev.switchback.health.probe.ProbesConfig;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthSettingsTest {
  @Test
  void fastProbingIsNeverSlowerThanUsualProbing() {
    assertThat(health("").fastInterval()).isEqualTo(Duration.ofMillis(500));
    assertThat(health("probe_interval: 300ms").fastInterval()).isEqualTo(Duration.ofMillis(100));
    assertThat(health("probe_interval: 50ms").fastInterval()).isEqualTo(Duration.ofMillis(50));
  }

  @Test
  void theLongestWaitCannotBeBelowTheFirst() {
    assertThatThrownBy(() -> health("relapse_wait: 1m, max_relapse_wait: 10s"))
        .hasMessageContaining("health.max_relapse_wait: must be at least relapse_wait, 1m");
  }

  @Test
  void aProbeCanBeSwitchedOff() {
    ProbesConfig probes = HealthSettings.probes("trade: off");

    assertThat(probes.tradeOff()).isTrue();
    assertThat(probes.httpOff()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          tcp: {address: host}                                  | tcp.address: expected host:port
          http: 'http://h/?key=hunter2'                         | http: expected off, or
          http: {url: 'ftp://h/hunter2'}                        | http.url: expected a URL
          http: {url: 'http://me:hunter2@h/'}                   | http.url: a user@
          http: {url: 'http://h/{order}'}                       | http.url: expected one of {timestamp}
          http: {url: 'http://h', body: '{timestmap}'}          | http.body: expected one of {timestamp}
          http: {url: 'http://h', method: FETCH}                | http.method: expected one of GET
          http: {url: 'http://h', headers: {Host: h}}           | http.headers.Host: this header is set by
          http: {url: 'http://h', headers: {'A b': c}}          | http.headers.A b: expected a header name
          http: {url: 'http://h', headers: {A: "hunter2\\nB: c"}} | http.headers.A: a header's value is one line
          http: {url: 'http://h', sign: {secret: hunter2}}      | http.sign: needs params
          http: {url: 'http://h', params_as: form}              | http.params_as: must be query
          http: {url: 'http://h', expect_status: 20}            | http.expect_status: expected a whole number
          trade: {create: {url: 'http://h'}}                    | trade.query.url: is required
          """)
  void aMistakeInAProbeNamesItsKeyAndCauseAndNoSecret(String settings, String message) {
    assertThatThrownBy(() -> HealthSettings.probes(settings))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("probes." + message)
        .hasMessageNotContaining("hunter2");
  }
}
