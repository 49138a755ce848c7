package dev.switchback.system.journal;

import dev.switchback.system.harness.PostgresDatabase;
import dev.switchback.system.harness.PostgresServer;

class PostgresJournalTest extends JournalSuite {
  private final PostgresDatabase database = PostgresServer.freshDatabase();

  @Override
  String databaseSection() {
    return database.yaml();
  }
}
