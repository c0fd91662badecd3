-- What the console's overview needs beyond the live records. Neither table is part of the feed.

-- The service's size over the last day. Every node offers each sample, and the first is kept.
CREATE TABLE samples (
    at       timestamptz PRIMARY KEY,
    sessions bigint NOT NULL,
    players  bigint NOT NULL,
    queues   jsonb NOT NULL
);

-- One row for each process, which keeps it up to date. Nothing coordinates through it.
CREATE TABLE nodes (
    id         uuid PRIMARY KEY,
    name       text NOT NULL,
    listen     text NOT NULL,
    version    text NOT NULL,
    draining   boolean NOT NULL,
    started_at timestamptz NOT NULL DEFAULT now(),
    seen_at    timestamptz NOT NULL DEFAULT now()
);
