package dev.switchback.payment;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An attempt with everything that happened to it.
 *
 * @param lastQuery what the resolver last learned, or why it learned nothing
 */
public record PaymentHistory(
    @JsonUnwrapped PaymentDocument payment,
    int queries,
    @Nullable String lastQuery,
    @Nullable Instant nextQueryAt,
    List<Step> timeline) {}
