CREATE TABLE ledger_accounts (
  id             TEXT PRIMARY KEY,
  currency       TEXT NOT NULL,
  allow_negative BOOLEAN NOT NULL,
  shards         INTEGER NOT NULL
);

-- An account's balance and held amount are the sums over its shards.
CREATE TABLE ledger_balances (
  account TEXT NOT NULL REFERENCES ledger_accounts,
  shard   INTEGER NOT NULL,
  balance BIGINT NOT NULL,
  held    BIGINT NOT NULL,
  PRIMARY KEY (account, shard)
);

-- The first answer to each Idempotency-Key.
CREATE TABLE ledger_requests (
  request_key TEXT PRIMARY KEY,
  fingerprint TEXT NOT NULL,
  status      INTEGER NOT NULL,
  answer      TEXT NOT NULL
);

-- No foreign key: checking it would lock a hot account's row on every transfer.
CREATE TABLE ledger_entries (
  id           ${serial_key},
  posting      TEXT NOT NULL,
  account      TEXT NOT NULL,
  counterparty TEXT NOT NULL,
  amount       BIGINT NOT NULL,
  actor        TEXT NOT NULL,
  at_ms        BIGINT NOT NULL
);
CREATE INDEX ledger_entries_by_account ON ledger_entries (account, id);

CREATE TABLE ledger_holds (
  id          TEXT PRIMARY KEY,
  identity    TEXT NOT NULL,
  payment_key TEXT NOT NULL,
  state       TEXT NOT NULL,
  legs        TEXT NOT NULL,
  created_ms  BIGINT NOT NULL
);
CREATE UNIQUE INDEX ledger_holds_one_per_payment ON ledger_holds (identity, payment_key)
  WHERE state IN ('HELD', 'POSTED');
CREATE INDEX ledger_holds_open ON ledger_holds (id) WHERE state = 'HELD';
