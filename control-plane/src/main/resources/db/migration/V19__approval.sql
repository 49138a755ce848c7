-- 1 if some channel had declined the order before. Such an attempt says little about its own channel.
ALTER TABLE payments ADD COLUMN follows_decline INTEGER;

-- The values of the fields that its route is segmented by.
ALTER TABLE payments ADD COLUMN segment TEXT;

-- Where approval rates had shifted its route's shares: the share that its channel had by weight alone, in thousandths
-- of the share that it had. A report estimates the gain from this index alone.
ALTER TABLE payments ADD COLUMN share_ratio BIGINT;
CREATE INDEX payments_shifted ON payments (created_ms, route, state, share_ratio) WHERE share_ratio IS NOT NULL;
