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

-- Times in which a channel stayed in rotation and failed on a route, as the leader saw them.
CREATE TABLE route_faults (
  channel  TEXT NOT NULL,
  route    TEXT NOT NULL,
  from_ms  BIGINT NOT NULL,
  to_ms    BIGINT NOT NULL,         -- the largest BIGINT while it lasts
  cause    TEXT NOT NULL,
  ending   TEXT NOT NULL,
  PRIMARY KEY (channel, route, from_ms)
);
CREATE INDEX route_faults_by_end ON route_faults (to_ms);
CREATE UNIQUE INDEX route_faults_ongoing ON route_faults (channel, route) WHERE ending = 'ONGOING';

-- What a verified success said, where that is not the amount. Format 1 did not keep it.
ALTER TABLE payments ADD COLUMN paid_amount BIGINT;

-- The channel whose turn it was, when a gateway chose another. An outage's savings are added up from this index alone.
ALTER TABLE payments ADD COLUMN diverted_from TEXT;
CREATE INDEX payments_diverted ON payments (diverted_from, created_ms, state, currency, amount, paid_amount)
  WHERE diverted_from IS NOT NULL;

-- These go by the timeline, so they also hold what earlier releases wrote. Most payments are in neither.
CREATE INDEX payments_troubled ON payments (channel, created_ms)
  WHERE (state IN ('FAILED', 'RELEASED') OR timeline LIKE '%UNKNOWN%' OR record LIKE '%"health":"failure"%');
CREATE INDEX payments_moved ON payments (created_ms) WHERE timeline LIKE '%not sent to %';
