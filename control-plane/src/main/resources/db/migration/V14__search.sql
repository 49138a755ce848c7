-- Transaction numbers are copied here from the timelines. Those of payments begun before this time are still to be
-- copied, which the leader does in the background. NULL once it has.
ALTER TABLE journal_state ADD COLUMN references_before_ms BIGINT;
UPDATE journal_state SET references_before_ms = 9223372036854775807;

CREATE TABLE transaction_references (
  reference  TEXT NOT NULL,
  attempt    TEXT NOT NULL,
  PRIMARY KEY (reference, attempt)
);

CREATE INDEX order_parts_by_part ON order_parts (part);

-- Only lists state these conditions, so SQLite takes none of these indexes for a look-up by key or order.
CREATE INDEX payments_by_channel ON payments (channel, kind, state, created_ms) WHERE channel <> '';
CREATE INDEX payments_by_identity ON payments (identity, kind, state, created_ms) WHERE identity <> '';
CREATE INDEX payments_by_channel_and_identity ON payments ((channel || ' ' || identity), kind, state, created_ms)
  WHERE identity > '';
