package dev.switchback.reconcile;

import dev.switchback.statement.StatementConfig;
import java.time.LocalDate;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the API needs of the running daemon, whose configuration may change. */
interface Desk {
  Map<String, StatementConfig> statements();

  /** Empty for a channel with no {@code statement}. */
  Optional<StatementDay> day(String channel, LocalDate date);

  /** Empty for a channel whose statements only come by hand. */
  Optional<StatementSource> source(String channel);

  /** What it settles is in the name of the actor, if somebody asked for it. */
  Runs.Stored run(StatementDay day, StatementSource source, @Nullable String actor);
}
