-- A batch commits without waiting for its flush, so other sessions can see it before it is durable. These functions
-- keep anything that a crash could still undo from reaching a caller.

CREATE OR REPLACE FUNCTION require_primary() RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        RAISE read_only_sql_transaction USING MESSAGE = 'this server is a standby';
    END IF;
END $$;

-- Makes this transaction's commit wait for its flush, even where that is not the default.
CREATE OR REPLACE FUNCTION require_flush() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION last_durable_seq() RETURNS bigint LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
BEGIN
    RETURN (SELECT max(seq) FROM durable_marks);
END $$;

-- Marks every commit up to `head_seq` as durable. The mark becomes visible only after its own flush, and the log is
-- flushed and replicated in order. A caller who has just read the clock can spare this a second look at it.
CREATE OR REPLACE FUNCTION mark_durable(head_seq bigint, step_ms bigint, may_tick boolean DEFAULT true) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    ignored text;
BEGIN
    ignored := require_flush();
    ignored := set_config('client_min_messages', 'error', true);
    INSERT INTO durable_marks (seq) VALUES (head_seq);
    IF may_tick THEN
        PERFORM tick_clock(step_ms);
    END IF;
    -- A commit whose wait for the standby is cancelled succeeds with a warning. No other warning reaches the node.
    ignored := set_config('client_min_messages', 'warning', true);
END $$;

-- A query that has this among its conditions ends only when all that it can see is durable. It is always true.
CREATE OR REPLACE FUNCTION wait_until_durable() RETURNS boolean LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    PERFORM require_primary();
    -- Locking a row writes to the log, which gives the query's own transaction something to flush.
    PERFORM FROM feed WHERE seq = (SELECT max(seq) FROM feed) AND seq > (SELECT last_durable_seq()) FOR KEY SHARE;
    PERFORM require_flush();
    RETURN true;
END $$;
