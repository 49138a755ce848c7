package dev.switchback.approval.learner;

import org.jspecify.annotations.Nullable;

/**
 * Attempts of one route that began at one time.
 *
 * @param followsDecline their orders had been declined. A card with no money is declined
 *     everywhere, and these go to whichever channel was not tried first.
 */
public record Sample(
    long atMs, String channel, @Nullable String segment, boolean followsDecline, Results results) {}
