package dev.switchback.observe;

import dev.switchback.observe.Errors.Code;
import dev.switchback.observe.Errors.Kind;
import dev.switchback.routing.config.OutcomeRule;
import dev.switchback.routing.config.OutcomeRule.Health;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The {@code outcomes} section of a suggestion. Only the merchant knows what did not charge. */
final class SuggestedOutcomes {
  private static final String INDENT = "  ";

  private record Group(String field, Health health) {}

  private final List<OutcomeRule> configured;
  private final List<Kind> uncovered;
  private final long unread;
  private final boolean hasManyUnread;
  private final Map<String, String> success;
  private final List<Answer> toRefunds;

  SuggestedOutcomes(Reading reading) {
    configured = reading.setup().outcomes();
    uncovered = reading.errors().stream().filter(kind -> !kind.isCovered()).toList();
    unread = reading.unreadAnswers();
    hasManyUnread = reading.hasManyUnreadAnswers();
    toRefunds = Answer.to(reading.refunds().stream());
    boolean isOpenEnded = configured.stream().noneMatch(SuggestedOutcomes::takesEverySuccess);
    success = isOpenEnded && !hasManyUnread ? Errors.signOfSuccess(reading.answers()) : Map.of();
  }

  void write(List<?> written, Yaml yaml) {
    List<Kind> coded = uncovered.stream().filter(kind -> isCode(kind.code())).toList();
    boolean isEmpty = coded.isEmpty() && written.isEmpty() && success.isEmpty();
    if (isEmpty) {
      yaml.comment(
          "", "No error code was seen in a 2xx answer. If your service has any, ask again later.");
    }
    if (coded.size() < uncovered.size()) {
      yaml.comment("", "Some 2xx answers had an `error` and no code, which no rule can match.");
    }
    if (unread > 0) {
      yaml.comment(
          "",
          unread
              + " answers were too long, or too strangely encoded, to be read."
              + (hasManyUnread
                  ? " They may be good ones, so no last rule for unseen errors is suggested."
                  : ""));
    }
    if (!toRefunds.isEmpty()) {
      writeNoteOnRefunds(yaml);
    }
    yaml.line(isEmpty ? "outcomes: []" : "outcomes:");
    // The file's rules come first, up to one that would hide a new one.
    List<Answer> errors = coded.stream().flatMap(kind -> kind.answers().stream()).toList();
    int place =
        (int)
            configured.stream()
                .takeWhile(rule -> errors.stream().noneMatch(error -> error.meets(rule)))
                .count();
    written.subList(0, place).forEach(yaml::item);
    if (!coded.isEmpty()) {
      writeRules(coded, yaml);
    }
    written.stream().skip(place).forEach(yaml::item);
    if (!success.isEmpty()) {
      writeLastRules(yaml);
    }
  }

  private void writeNoteOnRefunds(Yaml yaml) {
    yaml.comment(
        "",
        "These rules judge the answers to refunds too. FAILED or RELEASED gives a refund's amount"
            + " back, so use them only for a code that moves no money in either.");
    if (success.isEmpty() && configured.stream().noneMatch(SuggestedOutcomes::takesEverySuccess)) {
      yaml.comment(
          "",
          "No code was found in every good answer to both, so an error that has no rule here is"
              + " taken for a success.");
    }
  }

  /** The outage that matters may give a code that no observed day has shown. */
  private void writeLastRules(Yaml yaml) {
    yaml.comment(
        INDENT,
        "What every good answer had. If some also say that the customer has paid, put a rule with"
            + " `payment: SUCCEEDED` for them above.");
    writeRule(success, "PENDING", Health.SUCCESS, yaml);
    yaml.comment(
        INDENT,
        "Any other answer is an error that has not been seen yet. If your clients read only this"
            + " format, also set gateway.own_answer.");
    writeRule(Map.of(), "UNKNOWN", Health.FAILURE, yaml);
  }

  private static boolean isCode(Code code) {
    return !code.value().equals(Errors.ANY_TEXT);
  }

  private static boolean takesEverySuccess(OutcomeRule rule) {
    return rule.conditions().isEmpty()
        && rule.statuses().stream().anyMatch(status -> status.startsWith("2"));
  }

  private static void writeRules(List<Kind> kinds, Yaml yaml) {
    yaml.comment(
        INDENT,
        "An error may come after the charge, so these leave the payment UNKNOWN and its order"
            + " locked. Narrow them: give a code that you know to be a decline `payment: FAILED`,"
            + " and one that is refused before any charge `payment: RELEASED`. The customer can"
            + " then try again at once.");
    List<Code> broader = kinds.stream().flatMap(kind -> kind.broader().stream()).toList();
    Map<Group, List<Kind>> groups = new LinkedHashMap<>();
    // The first rule that matches wins, so a code that comes with finer ones goes after them.
    kinds.stream()
        .sorted(Comparator.comparing(kind -> broader.contains(kind.code())))
        .forEach(
            kind ->
                groups
                    .computeIfAbsent(
                        new Group(kind.code().field(), kind.health()), group -> new ArrayList<>())
                    .add(kind));
    groups.forEach(
        (group, members) -> {
          long count = members.stream().mapToLong(Kind::count).sum();
          yaml.comment(INDENT, "%d of the answers. %s".formatted(count, reason(group.health())));
          writeRule(members.stream().map(Kind::code).toList(), group.health(), yaml);
        });
    broader.stream()
        .distinct()
        .filter(code -> isCode(code) && kinds.stream().noneMatch(kind -> kind.code().equals(code)))
        .forEach(
            code -> {
              yaml.comment(
                  INDENT, "Errors with a code that has not been seen yet, as in an outage.");
              writeRule(List.of(code), Health.FAILURE, yaml);
            });
  }

  private static String reason(Health health) {
    return health == Health.FAILURE
        ? "They may be a channel's fault, so a channel that has far more than the others is ejected."
        : "They look like the request's fault. Use `health: failure` if a broken channel gives them too.";
  }

  private static void writeRule(List<Code> codes, Health health, Yaml yaml) {
    List<String> values = codes.stream().map(Code::value).sorted().toList();
    Object value = values.size() == 1 ? values.get(0) : values;
    writeRule(Map.of(codes.get(0).field(), value), "UNKNOWN", health, yaml);
  }

  private static void writeRule(Map<String, ?> fields, String payment, Health health, Yaml yaml) {
    String conditions = fields.isEmpty() ? "" : ", fields: " + Yaml.flow(fields);
    yaml.line(INDENT + "- match: {status: 2xx" + conditions + "}")
        .line(INDENT + "  payment: " + payment)
        .line(INDENT + "  health: " + health.name().toLowerCase(Locale.ROOT));
  }
}
