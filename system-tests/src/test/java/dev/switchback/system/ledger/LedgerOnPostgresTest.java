package dev.switchback.system.ledger;

import dev.switchback.system.harness.PostgresServer;

class LedgerOnPostgresTest extends LedgerSuite {
  @Override
  String databaseYaml() {
    return PostgresServer.freshDatabase().yaml();
  }
}
