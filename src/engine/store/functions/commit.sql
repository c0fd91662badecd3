-- The commit. `docs/architecture.md` describes it.
--
-- What runs for every commit calls a function as `ignored := f()`. `PERFORM f()` would start a whole query to do that.

-- Takes the lock that puts commits in one order, until the transaction ends. A node that freezes while it holds the
-- lock is disconnected. The transaction will not wait for its flush, so `mark_durable` must follow it.
CREATE OR REPLACE FUNCTION take_turn() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ignored text;
BEGIN
    ignored := set_config('idle_in_transaction_session_timeout', '1s', true) || set_config('lock_timeout', '3s', true)
        || set_config('synchronous_commit', 'off', true) || set_config('client_min_messages', 'error', true);
    ignored := pg_advisory_xact_lock(x'6d7573746572'::bigint);
END $$;

-- Stores one batch if all that its rules relied on still holds. The rows of a table that it does not change are left out.
-- `outcome` is one of these:
--   stored      The batch follows the commit at `head_seq`.
--   conflict    A key that was read has changed, or the leases in `running` have not lapsed.
--   present     A record that was taken to be absent exists.
--   basis_lost  A position that was seen is not in the feed.
CREATE OR REPLACE FUNCTION store_batch(
    basis batch_basis, step_ms bigint, new_feed feed_row DEFAULT NULL, new_sessions session_rows DEFAULT NULL,
    new_seats seat_rows DEFAULT NULL, new_players player_rows DEFAULT NULL, new_records record_rows DEFAULT NULL,
    new_leases lease_rows DEFAULT NULL, new_events event_rows DEFAULT NULL, new_audit audit_rows DEFAULT NULL,
    OUT outcome text, OUT running text[], OUT head_seq bigint, OUT head_stamp bigint, OUT clock_ms bigint,
    OUT wall_clock timestamptz, OUT is_tick_due boolean
) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_memoize = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    deleted record;
    ignored text;
BEGIN
    running := '{}';
    -- This needs no lock, since a record that appears from now on has its key in the feed.
    IF basis.absent_ids <> '{}' THEN
        IF EXISTS (SELECT FROM read_records(basis.absent_kinds, basis.absent_ids)) THEN
            outcome := 'present';
            RETURN;
        END IF;
    END IF;

    ignored := take_turn();
    SELECT service_ms(c, step_ms), clock_timestamp(), needs_tick(c), head.seq, head.stamp
    INTO clock_ms, wall_clock, is_tick_due, head_seq, head_stamp
    FROM clock c, (SELECT seq, stamp FROM feed ORDER BY seq DESC LIMIT 1) head WHERE one;
    IF head_stamp <> ANY (basis.seen_stamps) THEN
        IF EXISTS (
            SELECT FROM unnest(basis.seen_seqs, basis.seen_stamps) seen (seq, stamp)
            WHERE seen.stamp IS DISTINCT FROM (SELECT f.stamp FROM feed f WHERE f.seq = seen.seq)
        ) THEN
            outcome := 'basis_lost';
            RETURN;
        END IF;
        IF EXISTS (SELECT unnest(keys) FROM feed WHERE seq > basis.seen_seqs[1] INTERSECT SELECT unnest(basis.read_keys)) THEN
            outcome := 'conflict';
            RETURN;
        END IF;
    END IF;
    IF basis.lapsed_leases <> '{}' THEN
        running := ARRAY(SELECT unnest(basis.lapsed_leases)
            EXCEPT SELECT name FROM leases WHERE name = ANY (basis.lapsed_leases) AND ends_ms <= clock_ms);
        IF running <> '{}' THEN
            outcome := 'conflict';
            RETURN;
        END IF;
    END IF;
    outcome := 'stored';

    -- Each MERGE joins by BETWEEN, which leaves the planner no choice but to look each row up. Given `=`, and a table that
    -- looked empty, it would read all of that table for each row of each batch until the next ANALYZE. And `unnest` is in a
    -- select list, since in FROM it would first copy each array.
    IF new_leases.names IS NOT NULL THEN
        MERGE INTO leases l USING (SELECT unnest(new_leases.names), unnest(new_leases.ms)) n (name, ms)
        ON l.name BETWEEN n.name AND n.name
        WHEN MATCHED AND n.ms IS NULL THEN DELETE
        WHEN MATCHED THEN UPDATE SET ends_ms = clock_ms + n.ms
        WHEN NOT MATCHED AND n.ms IS NOT NULL THEN INSERT VALUES (n.name, clock_ms + n.ms);
    END IF;
    IF new_feed.keys IS NULL THEN
        RETURN;
    END IF;

    IF new_sessions.ids IS NOT NULL THEN
        MERGE INTO sessions s
        USING (SELECT unnest(new_sessions.ids), unnest(new_sessions.seats), unnest(new_sessions.slots), unnest(new_sessions.docs))
            n (id, seats, slots, doc)
        ON s.id BETWEEN n.id AND n.id
        WHEN MATCHED AND n.doc IS NULL THEN DELETE
        WHEN MATCHED THEN UPDATE SET seats = n.seats, slots = n.slots, format = new_feed.format, doc = n.doc
        WHEN NOT MATCHED AND n.doc IS NOT NULL THEN INSERT VALUES (n.id, n.seats, n.slots, new_feed.format, n.doc);
    END IF;
    -- A changed seat comes as a deletion and an insertion, so that a move never shows as two memberships. The LIMIT is for
    -- the fault run's self-test, which drops the primary key, and whose commits would otherwise keep failing here.
    IF array_position(new_seats.docs, NULL) IS NOT NULL THEN
        DELETE FROM seats WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM seats WHERE session_id = n.session_id AND number = n.number LIMIT 1)
            FROM (SELECT unnest(new_seats.session_ids), unnest(new_seats.numbers), unnest(new_seats.docs)) n (session_id, number, doc)
            WHERE n.doc IS NULL));
    END IF;
    IF new_seats.session_ids IS NOT NULL THEN
        INSERT INTO seats SELECT session_id, number, player_id, member_of, new_feed.format, doc
        FROM (SELECT unnest(new_seats.session_ids), unnest(new_seats.numbers), unnest(new_seats.player_ids),
            unnest(new_seats.member_of), unnest(new_seats.docs)) n (session_id, number, player_id, member_of, doc)
        WHERE doc IS NOT NULL;
    END IF;
    IF new_players.ids IS NOT NULL THEN
        MERGE INTO players p USING (SELECT unnest(new_players.ids), unnest(new_players.docs)) n (id, doc)
        ON p.id BETWEEN n.id AND n.id
        WHEN MATCHED AND n.doc IS NULL THEN DELETE
        WHEN MATCHED THEN UPDATE SET format = new_feed.format, doc = n.doc
        WHEN NOT MATCHED AND n.doc IS NOT NULL THEN INSERT VALUES (n.id, new_feed.format, n.doc);
    END IF;
    IF new_events.types IS NOT NULL THEN
        INSERT INTO events (type, session_id, player_id, doc)
        SELECT unnest(new_events.types), unnest(new_events.session_ids), unnest(new_events.player_ids), unnest(new_events.docs);
    END IF;
    IF new_audit.types IS NOT NULL THEN
        INSERT INTO audit (actor, type, subject, doc)
        SELECT unnest(new_audit.actors), unnest(new_audit.types), unnest(new_audit.subjects), unnest(new_audit.docs);
    END IF;
    IF array_position(new_records.docs, NULL) IS NOT NULL THEN
        FOR deleted IN
            SELECT kind, array_agg(id) AS ids
            FROM (SELECT unnest(new_records.kinds), unnest(new_records.ids), unnest(new_records.docs)) n (kind, id, doc)
            WHERE doc IS NULL GROUP BY kind
        LOOP
            DELETE FROM records WHERE kind = deleted.kind AND id = ANY (deleted.ids);
        END LOOP;
    END IF;
    IF new_records.ids IS NOT NULL THEN
        INSERT INTO records SELECT kind, id, now(), new_feed.format, doc
        FROM (SELECT unnest(new_records.kinds), unnest(new_records.ids), unnest(new_records.docs)) n (kind, id, doc)
        WHERE doc IS NOT NULL
        ON CONFLICT (kind, id) DO UPDATE SET written_at = excluded.written_at, format = excluded.format, doc = excluded.doc;
        IF 'webhook' = ANY (new_records.kinds) THEN
            DELETE FROM webhook_cursors c WHERE NOT EXISTS (SELECT FROM records r WHERE r.kind = 'webhook' AND r.id = c.name COLLATE "C");
            -- A webhook that is stored again may have a new receiver, which has asked for no pause.
            UPDATE webhook_cursors SET paused_until = NULL WHERE paused_until IS NOT NULL AND name = ANY (new_records.ids);
            INSERT INTO webhook_cursors (name, event_id) SELECT id, coalesce((SELECT max(e.id) FROM events e), 0) FROM records WHERE kind = 'webhook'
            ON CONFLICT DO NOTHING;
        END IF;
    END IF;

    INSERT INTO feed (seq, stamp, keys, format, changes)
    VALUES (head_seq + 1, new_feed.stamp, new_feed.keys, new_feed.format, new_feed.changes);
END $$;

-- Does the whole of an ordinary commit in one round trip. It stores the batch, lets go of the lock, and only then waits
-- for the flush. Whatever the outcome, it also returns the commits that the node had missed, as `read_commits` would.
CREATE OR REPLACE PROCEDURE commit_batch(
    basis batch_basis, step_ms bigint, most_missed integer,
    new_feed feed_row DEFAULT NULL, new_sessions session_rows DEFAULT NULL,
    new_seats seat_rows DEFAULT NULL, new_players player_rows DEFAULT NULL, new_records record_rows DEFAULT NULL,
    new_leases lease_rows DEFAULT NULL, new_events event_rows DEFAULT NULL, new_audit audit_rows DEFAULT NULL,
    INOUT outcome text DEFAULT NULL, INOUT running text[] DEFAULT NULL, INOUT head_seq bigint DEFAULT NULL,
    INOUT head_stamp bigint DEFAULT NULL, INOUT clock_ms bigint DEFAULT NULL, INOUT wall_clock timestamptz DEFAULT NULL,
    INOUT durable_seq bigint DEFAULT 0, INOUT seqs bigint[] DEFAULT '{}', INOUT stamps bigint[] DEFAULT '{}',
    INOUT formats smallint[] DEFAULT '{}', INOUT changes text[] DEFAULT '{}'
) LANGUAGE plpgsql AS $$
DECLARE
    verdict record;
    ignored text;
BEGIN
    -- At a stricter level the snapshot would be older than the lock.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    END IF;
    verdict := store_batch(basis, step_ms, new_feed, new_sessions, new_seats, new_players, new_records, new_leases, new_events,
        new_audit);
    outcome := verdict.outcome;
    running := verdict.running;
    head_seq := verdict.head_seq;
    head_stamp := verdict.head_stamp;
    clock_ms := verdict.clock_ms;
    wall_clock := verdict.wall_clock;
    COMMIT AND CHAIN;

    -- A batch that changed nothing is marked too, since its answers may rest on commits that are not yet durable.
    IF outcome = 'stored' THEN
        ignored := mark_durable(head_seq + (new_feed.keys IS NOT NULL)::integer, step_ms, verdict.is_tick_due);
        COMMIT AND CHAIN;
    END IF;

    IF outcome <> 'basis_lost' AND head_seq > basis.seen_seqs[1] THEN
        SELECT last_durable_seq(), coalesce(array_agg(c.seq), '{}'), coalesce(array_agg(c.stamp), '{}'),
            coalesce(array_agg(c.format), '{}'), coalesce(array_agg(c.changes), '{}')
        INTO durable_seq, seqs, stamps, formats, changes
        FROM read_commits(basis.seen_seqs[1], head_seq, most_missed) c;
    END IF;
END $$;
