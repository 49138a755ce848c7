package dev.switchback.system.ledger;

class LedgerOnSqliteTest extends LedgerSuite {
  @Override
  String databaseYaml() {
    return "";
  }
}
