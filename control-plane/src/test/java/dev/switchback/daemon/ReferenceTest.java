package dev.switchback.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.switchback.config.ConfigFile;
import dev.switchback.config.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** A table of the reference names its sections in its first heading, and its keys below that. */
class ReferenceTest {
  private static final Pattern CODE = Pattern.compile("`([^`]+)`");

  @Test
  void theReferenceListsExactlyTheKeysThatAreRead() throws IOException {
    assertThat(documented()).containsExactlyInAnyOrderElementsOf(read());
  }

  private static Set<String> read() {
    Path file = Path.of("src/test/resources/every-section.yml");
    Section root =
        ConfigFile.read(
            file,
            Map.of(),
            section -> {
              Config.read(file, section);
              return section;
            });
    return root.knownKeys()
        .map(key -> key.replaceAll("(?<=NAME)\\d|\\[\\d+]", ""))
        .filter(key -> !key.endsWith(".NAME"))
        .map(ReferenceTest::withoutRepeatedRequests)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The four requests of the probes share one table. */
  private static String withoutRepeatedRequests(String key) {
    return key.replaceFirst(
        "^channels.NAME.probes.(http|trade.(create|query|close))\\.", "REQUEST.");
  }

  private static Set<String> documented() throws IOException {
    Set<String> keys = new TreeSet<>();
    String section = null;
    for (String line : Files.readAllLines(Path.of("../docs/configuration.md"))) {
      if (!line.startsWith("|")) {
        section = null;
      } else if (line.startsWith("| Key")) {
        section = String.join("", codeInFirstCell(line));
      } else if (section != null) {
        for (String key : codeInFirstCell(line)) {
          keys.add(Section.join(section, key));
        }
      }
    }
    return keys;
  }

  private static List<String> codeInFirstCell(String row) {
    String cell = row.substring(1, row.indexOf('|', 1));
    return CODE.matcher(cell).results().map(code -> code.group(1)).toList();
  }
}
