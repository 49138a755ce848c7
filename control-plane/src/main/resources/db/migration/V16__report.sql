-- A report adds up a day from this index alone. A wider index costs the journal less than another one.
DROP INDEX payments_by_state;
CREATE INDEX payments_by_state ON payments (state, created_ms, kind, channel, currency, amount, paid_amount);

-- The attempts of which that index does not tell enough. Others add nothing to this one.
CREATE INDEX payments_unusual ON payments (created_ms)
  WHERE (attempt LIKE 'unseen-%' OR open_conflict IS NOT NULL);
