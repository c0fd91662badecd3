-- The planner settings keep a plan that was made while a table was small from scanning it once it is large.

-- Returns the commit at `from_seq`, without its changes, and those that follow it up to `through_seq`.
CREATE OR REPLACE FUNCTION read_commits(from_seq bigint, through_seq bigint, most integer)
RETURNS TABLE (seq bigint, stamp bigint, format smallint, changes text)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY SELECT f.seq, f.stamp, f.format, CASE WHEN f.seq > from_seq THEN f.changes END
    FROM feed f WHERE f.seq BETWEEN from_seq AND through_seq ORDER BY f.seq LIMIT most;
END $$;

-- Does the same up to the last durable commit.
CREATE OR REPLACE FUNCTION read_feed(from_seq bigint, most integer)
RETURNS TABLE (seq bigint, stamp bigint, format smallint, changes text)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF pg_is_in_recovery() THEN
        PERFORM require_primary();
    END IF;
    -- Most rounds find nothing new, and then the marks need not be read.
    SELECT f.seq, f.stamp, f.format INTO seq, stamp, format FROM feed f ORDER BY f.seq DESC LIMIT 1;
    IF seq = from_seq THEN
        RETURN NEXT;
        RETURN;
    END IF;
    RETURN QUERY SELECT f.seq, f.stamp, f.format, CASE WHEN f.seq > from_seq THEN f.changes END
    FROM feed f WHERE f.seq BETWEEN from_seq AND greatest(from_seq, (SELECT max(m.seq) FROM durable_marks m))
    ORDER BY f.seq LIMIT most;
END $$;

-- Returns the records that exist among those named, each with its place in the arrays.
CREATE OR REPLACE FUNCTION read_records(kinds text[], ids text[]) RETURNS TABLE (place bigint, format smallint, doc text)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY SELECT n.place, r.format, r.doc
    FROM unnest(kinds, ids) WITH ORDINALITY n (kind, id, place)
    CROSS JOIN LATERAL (SELECT * FROM records r WHERE r.kind = n.kind AND r.id = n.id LIMIT 1) r;
END $$;
