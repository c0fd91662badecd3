-- Tells a webhook from an earlier one of its name, whose deliveries it must not inherit.
ALTER TABLE webhook_cursors ADD id bigint GENERATED ALWAYS AS IDENTITY;

-- One event on its way to one webhook. There is no foreign key: deleting a webhook happens within a
-- commit, which must not wait for a backlog to be deleted. Its deliveries are left to age out.
CREATE TABLE deliveries (
    webhook_id      bigint,
    event_id        bigint,
    -- Sent as `webhook-id`. Random, because a restore can reuse an event's id.
    id              uuid NOT NULL DEFAULT gen_random_uuid(),
    type            text NOT NULL,
    event           json NOT NULL,
    status          text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'delivered', 'failed')),
    attempts        integer NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL DEFAULT now(),
    last_attempt_at timestamptz,
    -- While a node is sending it, this is when that node's claim ends.
    next_attempt_at timestamptz DEFAULT now(),
    error           text,
    PRIMARY KEY (webhook_id, event_id),
    CHECK ((status = 'pending') = (next_attempt_at IS NOT NULL))
);
CREATE INDEX deliveries_due ON deliveries (webhook_id, next_attempt_at, event_id) WHERE status = 'pending';
CREATE INDEX deliveries_by_age ON deliveries (status, created_at);
