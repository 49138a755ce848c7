-- An older daemon may be writing. It locks journal_state before payments, so the other order would deadlock.

-- The gateways whose claims a check of Redis waits for, as a JSON array of names.
ALTER TABLE journal_state ADD COLUMN gateways TEXT NOT NULL DEFAULT '[]';

-- That of the records. They are rewritten by the first leader of this release, when no earlier one can add to them.
ALTER TABLE journal_state ADD COLUMN format INTEGER NOT NULL DEFAULT 1;

-- A digest of what the payment's route matches. A route's earlier payments show whether a provider finds them.
ALTER TABLE payments ADD COLUMN route TEXT;
CREATE INDEX payments_by_route ON payments (route, channel, created_ms) WHERE route IS NOT NULL;
