-- What gateways counted that has no row in payments. Times are Unix seconds.
CREATE TABLE tallies (
  channel    TEXT NOT NULL,
  quarter_s  BIGINT NOT NULL,  -- the start of a quarter of an hour
  counted    TEXT NOT NULL,
  currency   TEXT NOT NULL,    -- empty where no amount was added up; XXX for amounts in no named currency
  total      BIGINT NOT NULL,
  seconds    TEXT NOT NULL,    -- "second:count" or "second:count:amount" for each that has any, from quarter_s
  PRIMARY KEY (channel, quarter_s, counted, currency)
);

-- A gateway numbers its counts from its start, so one that comes twice is known.
CREATE TABLE tally_senders (
  sender       TEXT PRIMARY KEY,
  last_serial  BIGINT NOT NULL
);

-- A single row. Writers of the tallies take turns by updating it.
CREATE TABLE tally_state (
  batches  BIGINT NOT NULL
);

INSERT INTO tally_state (batches) VALUES (0);
