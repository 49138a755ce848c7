package dev.switchback.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Help.Ansi;

class TableTest {
  private static String printed(Table table, Ansi ansi) {
    StringWriter text = new StringWriter();
    table.print(new PrintWriter(text), ansi);
    return text.toString();
  }

  @Test
  void columnsLineUpBehindChineseText() {
    Table table = new Table("REASON", "BY").row("通道维护", "ops").row(null, "ops");
    assertThat(printed(table, Ansi.OFF).lines())
        .containsExactly("REASON    BY", "通道维护  ops", "-         ops");
  }

  @Test
  void aUsersTextCannotDriveTheTerminal() {
    Table table = new Table("REASON").row("a\033[2J\nb @|red c|@");
    assertThat(printed(table, Ansi.ON).lines()).last().isEqualTo("a?[2J b @|red c|@");
  }

  @Test
  void colourIsOnlyForATerminal() {
    Table table = new Table("STATE").row(new Table.Cell("ACTIVE", "green"));
    assertThat(printed(table, Ansi.ON)).contains("\033[32mACTIVE");
    assertThat(printed(table, Ansi.OFF)).doesNotContain("\033");
  }
}
