package dev.switchback.system.ledger;

import dev.switchback.system.harness.PostgresDatabase;

class LedgerOnPostgresTest extends LedgerSuite {
  @Override
  String databaseYaml() {
    return PostgresDatabase.fresh().yaml();
  }
}
