-- Postgres prunes a page nearly every time that a lease on it is renewed, and that takes as long as the page has rows.
ALTER TABLE leases SET (fillfactor = 15);

DROP ROUTINE IF EXISTS commit_batch, store_batch, mark_durable;
