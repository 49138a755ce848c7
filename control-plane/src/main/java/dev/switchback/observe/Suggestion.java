package dev.switchback.observe;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sections {@code payments}, {@code refunds}, {@code routes} and {@code outcomes} for what was
 * observed. Each is whole, with what the file already has, so a person or a script only has to
 * replace them.
 */
public final class Suggestion {
  private Suggestion() {}

  /**
   * As YAML with comments.
   *
   * @param file the configuration as it is written, with its placeholders
   */
  public static String of(Survey survey, Setup setup, Map<String, Object> file) {
    Reading reading = new Reading(survey, setup);
    long writes = survey.endpoints().stream().mapToLong(Endpoint::writes).sum();
    Yaml yaml = new Yaml();
    yaml.comment(
        "",
        writes == 0
            ? "No payment has been observed yet, so this is only what the file already has."
            : ("From %d observed writes. Put these sections in place of the file's own: they"
                    + " keep all that it sets there. In `outcomes`, give declines `payment: FAILED`"
                    + " and paid answers `payment: SUCCEEDED`. Then run `switchback check`, set"
                    + " `mode: enforce`, and run `switchback reload`.")
                .formatted(writes));
    if (survey.dropped() > 0) {
      yaml.comment("", "There was no room for every path, field and code, so some may be missing.");
    }
    SuggestedPayments payments = new SuggestedPayments(reading);
    SuggestedRefunds refunds = new SuggestedRefunds(reading, payments.orderField());
    SuggestedAmount amount = new SuggestedAmount(reading, refunds);
    payments.write(entries(file.get("payments")), amount, yaml.line(""));
    refunds.write(entries(file.get("refunds")), amount.isRead(), yaml);
    new SuggestedRouting(reading, payments.orderField(), refunds)
        .write(items(file.get("routes")), yaml.line(""));
    new SuggestedOutcomes(reading).write(items(file.get("outcomes")), yaml.line(""));
    return yaml.toString();
  }

  private static Map<?, ?> entries(@Nullable Object section) {
    return section instanceof Map<?, ?> map ? map : Map.of();
  }

  /** Where a list is expected, one value may stand alone. */
  static List<?> items(@Nullable Object section) {
    return section instanceof List<?> list ? list : section == null ? List.of() : List.of(section);
  }
}
