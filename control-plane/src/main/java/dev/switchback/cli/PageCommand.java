package dev.switchback.cli;

import dev.switchback.Refusal;
import dev.switchback.paging.TestPage;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "page",
    description = {
      "Send a test page to every robot and every Alertmanager, from this machine.",
      "Needs no daemon and no Redis. Exits 1 unless each takes it."
    },
    footer = {"", "Examples:", "  switchback page --test", "  switchback page --test -c new.yml"})
final class PageCommand extends JsonCommand {
  @Option(names = "--test", description = "Send it. People on call will get it.")
  private boolean test;

  @Override
  public Integer call() {
    if (!test) {
      throw usageError("say --test to send a test page");
    }
    List<TestPage.Result> results = new TestPage(config().paging(), actor()).send();
    if (results.isEmpty()) {
      throw new Refusal("there is nobody to page; set paging.robots or paging.alertmanager");
    }
    Table table = new Table("RESULT", "TO", "DETAIL");
    results.forEach(result -> table.row(cell(result), result.to(), result.detail()));
    print(Map.of("pages", results), () -> print(table));
    return results.stream().allMatch(TestPage.Result::sent) ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static Table.Cell cell(TestPage.Result result) {
    return result.sent() ? new Table.Cell("sent", "green") : new Table.Cell("failed", "bold,red");
  }
}
