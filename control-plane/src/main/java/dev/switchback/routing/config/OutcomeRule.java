package dev.switchback.routing.config;

import dev.switchback.config.GatewayJson;
import dev.switchback.config.Section;
import dev.switchback.config.Values;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an answer of the backend means. What a rule leaves out is decided by the answer's status.
 *
 * @param statuses each a status such as {@code 200} or a class such as {@code 2xx}
 */
public record OutcomeRule(
    List<String> statuses,
    Conditions conditions,
    @Nullable Health health,
    @Nullable Payment payment) {

  public enum Health {
    SUCCESS,
    FAILURE,
    IGNORE
  }

  public enum Payment {
    PENDING,
    SUCCEEDED,
    FAILED,
    RELEASED,
    UNKNOWN,
    /** As a 421: the payment moves to the next channel. */
    NOT_SENT
  }

  public static OutcomeRule read(Section rule) {
    Section match = rule.section("match");
    OutcomeRule read =
        new OutcomeRule(
            match.list("status", OutcomeRule::status),
            Conditions.read(match),
            rule.optional("health", Values.choice(Health.class)).orElse(null),
            rule.optional("payment", Values.choice(Payment.class)).orElse(null));
    if (read.statuses.isEmpty() && read.conditions.isEmpty()) {
      throw rule.error("match", "needs `status`, `fields` or `headers`");
    }
    if (read.health == null && read.payment == null) {
      throw rule.error("needs `health`, `payment` or both");
    }
    return read;
  }

  private static String status(String text) {
    if (!text.matches("(?i)[2-5](\\d\\d|xx)")) {
      throw Values.expected("a status from 200 to 599, or a class such as 5xx", text);
    }
    return text.toLowerCase(Locale.ROOT);
  }

  public Map<String, Object> forGateway() {
    return new GatewayJson()
        .with("statuses", statuses)
        .with("conditions", conditions.forGateway())
        .with("health", health)
        .with("payment", payment == null ? null : payment.name())
        .toMap();
  }
}
