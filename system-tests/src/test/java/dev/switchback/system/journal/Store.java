package dev.switchback.system.journal;

import dev.switchback.system.harness.PostgresDatabase;

/** The databases that can hold the journal. */
enum Store {
  SQLITE,
  POSTGRES;

  /** The section that points a stack at an empty one. */
  String yaml() {
    return this == SQLITE ? "" : PostgresDatabase.fresh().yaml();
  }
}
