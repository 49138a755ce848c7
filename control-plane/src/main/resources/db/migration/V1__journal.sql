-- One row for each attempt to pay. Times are Unix milliseconds, amounts are minor units.
CREATE TABLE payments (
  attempt        TEXT PRIMARY KEY,
  rev            INTEGER NOT NULL,
  identity       TEXT NOT NULL,     -- empty without payments.identity_header
  payment_key    TEXT,
  order_no       TEXT,
  channel        TEXT NOT NULL,
  state          TEXT NOT NULL,
  amount         BIGINT,
  currency       TEXT,
  created_ms     BIGINT NOT NULL,
  succeeded_ms   BIGINT,
  open_conflict  TEXT,              -- its kind, until an operator closes it
  entry_ms       BIGINT NOT NULL,   -- the place of its last change in Redis's stream
  record         TEXT NOT NULL,     -- as Redis held it, to be given back after a loss
  timeline       TEXT NOT NULL,     -- a line of JSON for each change
  queries        INTEGER NOT NULL DEFAULT 0,
  next_query_ms  BIGINT,
  last_query     TEXT
);

CREATE INDEX payments_by_key ON payments (payment_key);
CREATE INDEX payments_by_order ON payments (order_no) WHERE order_no IS NOT NULL;
CREATE INDEX payments_by_age ON payments (created_ms);
CREATE INDEX payments_by_state ON payments (state, created_ms);
CREATE INDEX payments_by_entry ON payments (entry_ms);
CREATE INDEX payments_succeeded ON payments (channel, succeeded_ms) WHERE succeeded_ms IS NOT NULL;
CREATE INDEX payments_in_conflict ON payments (created_ms) WHERE open_conflict IS NOT NULL;
CREATE INDEX payments_to_query ON payments (channel, state, next_query_ms)
  WHERE next_query_ms IS NOT NULL;

-- A single row. Writers of the journal take turns by updating it.
CREATE TABLE journal_state (
  batches  BIGINT NOT NULL,
  checks   BIGINT NOT NULL,         -- checks of Redis begun; each voids the batches read before it
  epoch    TEXT                     -- names the last check of Redis against this journal
);

INSERT INTO journal_state (batches, checks) VALUES (0, 0);
