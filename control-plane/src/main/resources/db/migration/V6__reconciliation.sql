-- A run counts once it has a status. It then replaces the earlier runs of its day.
CREATE TABLE reconciliations (
  id        ${serial_key},
  channel   TEXT NOT NULL,
  day       TEXT NOT NULL,          -- 2026-12-25, in the channel's zone
  status    TEXT,
  open_differences BIGINT NOT NULL DEFAULT 0,
  document  TEXT                    -- the run, as the API gives it
);

CREATE INDEX reconciliations_by_day ON reconciliations (channel, day);

CREATE TABLE reconciliation_differences (
  run       BIGINT NOT NULL REFERENCES reconciliations (id) ON DELETE CASCADE,
  order_no  TEXT NOT NULL,
  kind      TEXT NOT NULL,
  document  TEXT NOT NULL
);

CREATE INDEX reconciliation_differences_by_run ON reconciliation_differences (run);

-- What a later day must know: payments listed before they were due, and refunds.
CREATE TABLE reconciliation_carried (
  run       BIGINT NOT NULL REFERENCES reconciliations (id) ON DELETE CASCADE,
  order_no  TEXT NOT NULL,
  payments  BIGINT NOT NULL,
  refunded  BIGINT NOT NULL
);

CREATE INDEX reconciliation_carried_by_run ON reconciliation_carried (run);
CREATE INDEX reconciliation_carried_by_order ON reconciliation_carried (order_no);
