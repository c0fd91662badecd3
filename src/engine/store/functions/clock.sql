-- The service clock, which leases run on. It moves by `step_ms` at most until a tick has become durable.

CREATE OR REPLACE FUNCTION service_ms(c clock, step_ms bigint) RETURNS bigint LANGUAGE sql AS $$
    SELECT c.now_ms + least(greatest((date_part('epoch', clock_timestamp() - c.ticked_at) * 1000)::bigint, 0), step_ms)
$$;

CREATE OR REPLACE FUNCTION needs_tick(c clock) RETURNS boolean LANGUAGE sql AS $$
    SELECT clock_timestamp() - c.ticked_at NOT BETWEEN interval '-5 s' AND interval '100 ms'
$$;

-- Moves the clock if it is due. Whoever finds another tick under way leaves it at that, and does not wait for its flush.
CREATE OR REPLACE FUNCTION tick_clock(step_ms bigint) RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF NOT (SELECT needs_tick(c) FROM clock c WHERE one) THEN
        RETURN;
    END IF;
    IF pg_try_advisory_xact_lock(x'636c6f636b'::bigint) THEN
        -- After an outage the clock rests, while clients find their way back.
        UPDATE clock c SET now_ms = service_ms(c, step_ms), ticked_at = clock_timestamp()
            + CASE WHEN clock_timestamp() - ticked_at > 3 * step_ms * interval '1 ms' THEN interval '4 s' ELSE interval '0' END
        WHERE one AND needs_tick(c);
    END IF;
END $$;

-- Waits for a tick that is stuck in its flush, as when the synchronous standby is down. Postgres never ends that wait,
-- even if its client leaves, so a node that reconnected and committed at once would use up one connection after another.
CREATE OR REPLACE FUNCTION wait_for_overdue_tick() RETURNS void LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET lock_timeout = '3s' AS $$
BEGIN
    IF (SELECT clock_timestamp() - ticked_at > interval '1 s' FROM clock WHERE one) THEN
        PERFORM pg_advisory_xact_lock(x'636c6f636b'::bigint);
    END IF;
END $$;
