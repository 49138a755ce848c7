package dev.switchback.system.grafana;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.switchback.system.harness.Checkout;
import java.awt.Rectangle;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What can be known of Grafana's files without Grafana. */
class ProvisioningTest {
  private static final JsonNode SERVICES = Checkout.composeServices();
  private static final JsonNode GRAFANA = SERVICES.required("grafana");

  /** The checkout's file that Compose shows Grafana at this path. */
  private static Path mountedAt(String path) {
    return GRAFANA
        .path("volumes")
        .valueStream()
        .map(volume -> volume.asText().split(":", -1))
        .filter(mount -> Path.of(path).startsWith(mount[1]))
        .map(mount -> Checkout.root().resolve(mount[0] + path.substring(mount[1].length())))
        .findFirst()
        .orElseThrow()
        .normalize();
  }

  private static JsonNode provisioned(String kind) throws IOException {
    Path file = mountedAt("/etc/grafana/provisioning/" + kind + "/switchback.yml");
    return new YAMLMapper().readTree(file.toFile());
  }

  private static String setting(String name) {
    return GRAFANA.path("environment").path("GF_" + name).asText();
  }

  @Test
  void theProviderAndTheHomePageLeadToTheShippedDashboard() throws IOException {
    String folder = provisioned("dashboards").at("/providers/0/options/path").asText();

    assertThat(mountedAt(folder)).isEqualTo(Dashboard.FILE.getParent());
    assertThat(mountedAt(setting("DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH")))
        .isEqualTo(Dashboard.FILE);
  }

  @Test
  void theDataSourceIsComposesPrometheusWithItsScrapeInterval() throws IOException {
    JsonNode source = provisioned("datasources").at("/datasources/0");
    JsonNode prometheus =
        new YAMLMapper().readTree(Checkout.root().resolve("prometheus/prometheus.yml").toFile());
    String port = SERVICES.at("/prometheus/ports/0").asText().replaceAll(".*:", "");

    assertThat(source.path("url").asText()).isEqualTo("http://prometheus:" + port);
    assertThat(source.required("type")).isEqualTo(Dashboard.JSON.at("/templating/list/0/query"));
    assertThat(source.requiredAt("/jsonData/timeInterval"))
        .isEqualTo(prometheus.at("/global/scrape_interval"));
    assertThat(GRAFANA.path("networks")).isEqualTo(SERVICES.at("/prometheus/networks"));
  }

  @Test
  void grafanaIsPinnedAndHasNoAccountAndVisitorsOnlyLook() {
    assertThat(GRAFANA.path("image").asText()).matches("grafana/grafana:\\d+\\.\\d+\\.\\d+");
    assertThat(setting("SECURITY_DISABLE_INITIAL_ADMIN_CREATION")).isEqualTo("true");
    assertThat(setting("AUTH_ANONYMOUS_ORG_ROLE")).isEqualTo("Viewer");
  }

  @Test
  void theDashboardNeedsNoPluginAndNoParticularDataSource() {
    assertThat(
            Dashboard.JSON
                .at("/templating/list")
                .valueStream()
                .map(one -> one.path("name").asText()))
        .containsExactly("datasource", "channel");
    assertThat(Dashboard.JSON.findValues("datasource"))
        .hasSize(Dashboard.panels().size() + 1)
        .allMatch(source -> source.path("uid").asText().equals("${datasource}"));
    assertThat(Dashboard.panels())
        .map(panel -> panel.path("type").asText())
        .isSubsetOf("stat", "table", "bargauge", "timeseries", "state-timeline");
  }

  @Test
  void aTileShowsNoOldValueAndIsNotGreenWithoutData() {
    assertThat(Dashboard.panels())
        .filteredOn(panel -> panel.path("type").asText().equals("stat"))
        .isNotEmpty()
        .allSatisfy(
            tile -> {
              JsonNode mapping = tile.at("/fieldConfig/defaults/mappings/0/options");
              assertThat(tile.at("/targets/0/instant").asBoolean()).isTrue();
              assertThat(mapping.path("match").asText()).isEqualTo("null+nan");
              assertThat(mapping.at("/result/color").asText()).isEqualTo("orange");
            });
  }

  @Test
  void everyPanelHasItsOwnIdAndPlace() {
    List<Rectangle> taken = new ArrayList<>();
    for (JsonNode at : Dashboard.JSON.findValues("gridPos")) {
      Rectangle place =
          new Rectangle(
              at.get("x").asInt(), at.get("y").asInt(), at.get("w").asInt(), at.get("h").asInt());
      assertThat(place.x + place.width).isLessThanOrEqualTo(24);
      assertThat(taken).noneMatch(place::intersects);
      taken.add(place);
    }
    assertThat(Dashboard.JSON.path("panels").valueStream().map(panel -> panel.required("id")))
        .hasSameSizeAs(taken)
        .doesNotHaveDuplicates();
  }
}
