-- 1 for a run that has been replaced. Its rows are deleted a few at a time, so that the journal gets its turns.
ALTER TABLE reconciliations ADD COLUMN discarded INTEGER NOT NULL DEFAULT 0;
