-- Every `doc` is a record as JSON, in the format that `format` numbers. They are `text`, because commits take
-- turns and parsing would lengthen each. Read them freely, as `doc::json`; write only through the API, since
-- nodes learn of changes from the feed.

CREATE TABLE sessions (
    id     uuid PRIMARY KEY,
    seats  integer NOT NULL,
    slots  integer NOT NULL,
    format smallint NOT NULL,
    doc    text NOT NULL,
    CONSTRAINT seats_within_slots CHECK (seats <= slots)
) WITH (fillfactor = 70);

CREATE TABLE seats (
    session_id uuid,
    number     bigint,
    player_id  text COLLATE "C" NOT NULL,
    -- The session's type while the player is a member. Null for a reserved or unverified seat.
    member_of  text COLLATE "C",
    format     smallint NOT NULL,
    doc        text NOT NULL,
    PRIMARY KEY (session_id, number)
);
CREATE UNIQUE INDEX one_session_of_each_type ON seats (player_id, member_of) WHERE member_of IS NOT NULL;

-- A player's list. It has room for one ticket.
CREATE TABLE players (
    id     text COLLATE "C" PRIMARY KEY,
    format smallint NOT NULL,
    doc    text NOT NULL
) WITH (fillfactor = 80);

-- Every other kind of record: tickets, queues, matches, ratings, keys and so on.
CREATE TABLE records (
    kind       text COLLATE "C",
    id         text COLLATE "C",
    written_at timestamptz NOT NULL DEFAULT now(),
    format     smallint NOT NULL,
    doc        text NOT NULL,
    PRIMARY KEY (kind, id)
);
CREATE INDEX records_to_prune ON records (kind, written_at) WHERE kind IN ('replay', 'tombstone', 'match');

-- `ends_ms` is on the service clock. It has no index, so that a heartbeat rewrites one row within its page.
CREATE TABLE leases (
    name    text COLLATE "C" PRIMARY KEY,
    ends_ms bigint NOT NULL
) WITH (fillfactor = 60);

-- The service clock. It stands still while no node can commit, and while `ticked_at` is in the future.
CREATE TABLE clock (
    one       boolean PRIMARY KEY DEFAULT true CHECK (one),
    now_ms    bigint NOT NULL,
    ticked_at timestamptz NOT NULL
);
INSERT INTO clock (now_ms, ticked_at) VALUES (0, clock_timestamp());

-- History. Ids rise in the order of commits.
CREATE TABLE events (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at         timestamptz NOT NULL DEFAULT now(),
    type       text NOT NULL,
    session_id uuid,
    player_id  text COLLATE "C",
    doc        text NOT NULL
);
CREATE INDEX events_of_session ON events (session_id, id) WHERE session_id IS NOT NULL;
CREATE INDEX events_of_player ON events (player_id, id) WHERE player_id IS NOT NULL;

-- The last event that each webhook has been given.
CREATE TABLE webhook_cursors (
    name     text PRIMARY KEY,
    event_id bigint NOT NULL
);

-- The latest commits, in order and without gaps. A restore can reuse a `seq`, but not with its random `stamp`.
CREATE TABLE feed (
    seq     bigint PRIMARY KEY,
    stamp   bigint NOT NULL,
    at      timestamptz NOT NULL DEFAULT now(),
    -- A hash of the key of each record that changed.
    keys    bigint[] NOT NULL,
    format  smallint NOT NULL,
    changes text NOT NULL
);
-- A commit's changes are much alike, and LZ4 costs less than writing them out. The default method costs more.
DO $$ BEGIN
    ALTER TABLE feed ALTER keys SET COMPRESSION lz4, ALTER changes SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    ALTER TABLE feed ALTER keys SET STORAGE EXTERNAL, ALTER changes SET STORAGE EXTERNAL;
END $$;
INSERT INTO feed (seq, stamp, keys, format, changes) VALUES (0, (random() * 4e18)::bigint, '{}', 1, '[]');

CREATE FUNCTION service_ms(c clock, step_ms bigint) RETURNS bigint LANGUAGE sql AS $$
    SELECT c.now_ms + least(greatest((date_part('epoch', clock_timestamp() - c.ticked_at) * 1000)::bigint, 0), step_ms)
$$;

-- Waits for the turn to commit, which lasts until the transaction ends. A node that freezes during its
-- turn is disconnected.
CREATE FUNCTION take_turn() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('idle_in_transaction_session_timeout', '1s', true), set_config('lock_timeout', '3s', true);
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    PERFORM pg_advisory_xact_lock(x'6d7573746572'::bigint);
END $$;

-- The commit at `from_seq`, without its changes, and those that follow it. The planner settings, here and
-- below, keep a plan that was made while a table was small from scanning it once it is large.
CREATE FUNCTION read_feed(from_seq bigint, most integer)
RETURNS TABLE (seq bigint, stamp bigint, format smallint, changes text)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY SELECT f.seq, f.stamp, f.format, CASE WHEN f.seq > from_seq THEN f.changes END
    FROM feed f WHERE f.seq >= from_seq ORDER BY f.seq LIMIT most;
END $$;

-- The records that exist among those named, each with its place in the arrays.
CREATE FUNCTION read_records(kinds text[], ids text[]) RETURNS TABLE (place bigint, format smallint, doc text)
LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY SELECT n.place, r.format, r.doc
    FROM unnest(kinds, ids) WITH ORDINALITY n (kind, id, place)
    CROSS JOIN LATERAL (SELECT * FROM records r WHERE r.kind = n.kind AND r.id = n.id LIMIT 1) r;
END $$;

-- Stores one batch, unless something that it read has changed since `read_from`, or a lease that it took
-- to have lapsed is running. Arrays of one prefix are the columns of one table; a null `doc` or `ms` deletes.
CREATE FUNCTION commit_batch(
    view_seq bigint, view_stamp bigint, read_from bigint, read_keys bigint[], lapsed text[], step_ms bigint,
    new_stamp bigint, new_keys bigint[], new_format smallint, new_changes text,
    session_ids uuid[], session_seats integer[], session_slots integer[], session_docs text[],
    seat_sessions uuid[], seat_numbers bigint[], seat_players text[], seat_types text[], seat_docs text[],
    player_ids text[], player_docs text[],
    record_kinds text[], record_ids text[], record_docs text[],
    lease_names text[], lease_ms bigint[],
    event_types text[], event_sessions uuid[], event_players text[], event_docs text[],
    OUT stored boolean, OUT running text[], OUT head_seq bigint, OUT head_stamp bigint, OUT clock_ms bigint
) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
SET enable_material = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    since_tick interval;
BEGIN
    PERFORM take_turn();
    stored := false;
    running := '{}';

    SELECT service_ms(c, step_ms), clock_timestamp() - c.ticked_at INTO clock_ms, since_tick FROM clock c WHERE one;
    IF since_tick NOT BETWEEN interval '-5 s' AND interval '100 ms' THEN
        -- After an outage the clock rests, while clients find their way back.
        UPDATE clock SET now_ms = clock_ms, ticked_at = clock_timestamp()
            + CASE WHEN since_tick > 3 * step_ms * interval '1 ms' THEN interval '4 s' ELSE interval '0' END
        WHERE one;
    END IF;

    SELECT seq, stamp INTO head_seq, head_stamp FROM feed ORDER BY seq DESC LIMIT 1;
    IF (head_seq, head_stamp) <> (read_from, view_stamp) THEN
        IF NOT EXISTS (SELECT FROM feed WHERE seq = view_seq AND stamp = view_stamp)
            OR NOT EXISTS (SELECT FROM feed WHERE seq = read_from)
            OR EXISTS (SELECT unnest(keys) FROM feed WHERE seq > read_from INTERSECT SELECT unnest(read_keys))
        THEN
            RETURN;
        END IF;
    END IF;
    IF lapsed <> '{}' THEN
        running := ARRAY(SELECT unnest(lapsed) EXCEPT SELECT name FROM leases WHERE name = ANY (lapsed) AND ends_ms <= clock_ms);
        IF running <> '{}' THEN
            RETURN;
        END IF;
    END IF;
    stored := true;

    IF lease_names <> '{}' THEN
        MERGE INTO leases l USING unnest(lease_names, lease_ms) n (name, ms) ON l.name = n.name
        WHEN MATCHED AND n.ms IS NULL THEN DELETE
        WHEN MATCHED THEN UPDATE SET ends_ms = clock_ms + n.ms
        WHEN NOT MATCHED AND n.ms IS NOT NULL THEN INSERT VALUES (n.name, clock_ms + n.ms);
    END IF;
    IF new_keys = '{}' THEN
        RETURN;
    END IF;

    IF session_ids <> '{}' THEN
        MERGE INTO sessions s
        USING unnest(session_ids, session_seats, session_slots, session_docs) n (id, seats, slots, doc) ON s.id = n.id
        WHEN MATCHED AND n.doc IS NULL THEN DELETE
        WHEN MATCHED THEN UPDATE SET seats = n.seats, slots = n.slots, format = new_format, doc = n.doc
        WHEN NOT MATCHED AND n.doc IS NOT NULL THEN INSERT VALUES (n.id, n.seats, n.slots, new_format, n.doc);
    END IF;
    IF seat_sessions <> '{}' THEN
        -- A changed seat comes as a deletion and an insertion, so that a move never shows as two memberships.
        DELETE FROM seats s USING unnest(seat_sessions, seat_numbers, seat_docs) n (session_id, number, doc)
        WHERE n.doc IS NULL AND s.session_id = n.session_id AND s.number = n.number;
        INSERT INTO seats SELECT session_id, number, player_id, member_of, new_format, doc
        FROM unnest(seat_sessions, seat_numbers, seat_players, seat_types, seat_docs) n (session_id, number, player_id, member_of, doc)
        WHERE doc IS NOT NULL;
    END IF;
    IF player_ids <> '{}' THEN
        MERGE INTO players p USING unnest(player_ids, player_docs) n (id, doc) ON p.id = n.id
        WHEN MATCHED AND n.doc IS NULL THEN DELETE
        WHEN MATCHED THEN UPDATE SET format = new_format, doc = n.doc
        WHEN NOT MATCHED AND n.doc IS NOT NULL THEN INSERT VALUES (n.id, new_format, n.doc);
    END IF;
    IF event_types <> '{}' THEN
        INSERT INTO events (type, session_id, player_id, doc) SELECT type, session_id, player_id, doc
        FROM unnest(event_types, event_sessions, event_players, event_docs) n (type, session_id, player_id, doc);
    END IF;
    IF record_ids <> '{}' THEN
        MERGE INTO records r USING unnest(record_kinds, record_ids, record_docs) n (kind, id, doc) ON r.kind = n.kind AND r.id = n.id
        WHEN MATCHED AND n.doc IS NULL THEN DELETE
        WHEN MATCHED THEN UPDATE SET written_at = now(), format = new_format, doc = n.doc
        WHEN NOT MATCHED AND n.doc IS NOT NULL THEN INSERT VALUES (n.kind, n.id, now(), new_format, n.doc);
        IF 'webhook' = ANY (record_kinds) THEN
            DELETE FROM webhook_cursors c WHERE NOT EXISTS (SELECT FROM records r WHERE r.kind = 'webhook' AND r.id = c.name COLLATE "C");
            INSERT INTO webhook_cursors SELECT id, coalesce((SELECT max(e.id) FROM events e), 0) FROM records WHERE kind = 'webhook'
            ON CONFLICT DO NOTHING;
        END IF;
    END IF;

    INSERT INTO feed (seq, stamp, keys, format, changes) VALUES (head_seq + 1, new_stamp, new_keys, new_format, new_changes);
END $$;
