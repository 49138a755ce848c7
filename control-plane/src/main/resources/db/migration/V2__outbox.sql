-- One row for each event that a receiver has not yet taken.
CREATE TABLE outbox (
  seq         ${serial_key},
  receiver    TEXT NOT NULL,
  event_id    TEXT NOT NULL,
  event_type  TEXT NOT NULL,
  subject     TEXT NOT NULL,        -- a receiver gets one subject's events in the order of seq
  body        TEXT NOT NULL,
  created_ms  BIGINT NOT NULL,
  failures    INTEGER NOT NULL DEFAULT 0,
  due_ms      BIGINT,               -- null for a dead letter
  last_error  TEXT
);

CREATE INDEX outbox_by_due ON outbox (receiver, due_ms, seq);
CREATE INDEX outbox_by_subject ON outbox (receiver, subject, seq);
