package dev.switchback.statement;

import dev.switchback.config.InlineSection;
import dev.switchback.statement.file.StatementFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What {@code format: csv} makes of a text.
 *
 * @param rows each as its order and amount, which is negative for a refund
 * @param odd each as its order, its amount or {@code null}, and its currency if that is another
 */
record BankFile(
    List<String> rows, List<String> odd, List<Oddity> oddities, Map<String, Long> fees) {

  static BankFile read(String settings, String text) {
    StatementConfig config =
        InlineSection.read(
            "statement", "format: csv, " + settings, keys -> StatementConfig.read(keys, null));
    List<String> rows = new ArrayList<>();
    List<Oddity> oddities = new ArrayList<>();
    try {
      Path file = Files.createTempFile("statement", ".csv");
      try {
        StatementReader.Summary summary =
            StatementFile.read(
                Files.writeString(file, text),
                "bill",
                config,
                row -> rows.add(row.order() + (row.refund() ? " -" : " ") + row.amount()),
                oddities::add,
                share -> {});
        return new BankFile(
            rows, oddities.stream().map(BankFile::brief).toList(), oddities, summary.fees());
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String brief(Oddity odd) {
    String currency = odd.currency() == null ? "" : odd.currency();
    return (odd.order() + " " + odd.amount() + " " + currency).strip();
  }
}
