package dev.switchback.system.journal;

class SqliteJournalTest extends JournalSuite {
  @Override
  String databaseSection() {
    return "";
  }
}
