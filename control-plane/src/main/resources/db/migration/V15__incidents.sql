-- Redis keeps only the last thousand of these.
CREATE TABLE routing_events (
  channel    TEXT NOT NULL,
  at_ms      BIGINT NOT NULL,
  entry_ms   BIGINT NOT NULL,       -- with entry_seq, its id in Redis's stream; 0 for what the leader found out later
  entry_seq  BIGINT NOT NULL,
  is_back    INTEGER NOT NULL,      -- 1 if it leaves the channel in no incident
  event      TEXT NOT NULL,         -- JSON, as Redis had it
  PRIMARY KEY (channel, at_ms, entry_ms, entry_seq)
);

-- The channel whose turn it was, when a gateway chose another. An outage's savings are added up from this index alone.
ALTER TABLE payments ADD COLUMN diverted_from TEXT;
CREATE INDEX payments_diverted ON payments (diverted_from, created_ms, state, currency, amount)
  WHERE diverted_from IS NOT NULL;

-- These go by the timeline, so they also hold what earlier releases wrote. Most payments are in neither.
CREATE INDEX payments_troubled ON payments (channel, created_ms)
  WHERE (state IN ('FAILED', 'RELEASED') OR timeline LIKE '%UNKNOWN%');
CREATE INDEX payments_moved ON payments (created_ms) WHERE timeline LIKE '%not sent to %';
