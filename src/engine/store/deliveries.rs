//! Stores the queue of webhook deliveries. Each operation is one statement, so a node that freezes or dies holds no lock.

use std::collections::HashMap;
use std::time::Duration;

use chrono::{DateTime, Utc};
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Row};
use uuid::Uuid;

use super::{Paging, Result, Store, format, in_time};
use crate::domain::{Delivery, DeliveryStatus, Name, Time, Webhook, limits};

/// One statement creates, abandons or deletes this many rows at most.
const BATCH_ROWS: i64 = 1_000;

/// This id distinguishes a webhook from any deleted one that had the same name.
pub type WebhookId = i64;

/// A claim is the right to make one attempt at a delivery. No other node attempts it until the claim expires.
pub struct Claim {
    pub webhook_id: WebhookId,
    pub webhook: Webhook,
    pub id: Uuid,
    pub event_json: String,
    /// The first attempt is number 1.
    pub attempt: i32,
    event_id: i64,
}

/// This says why an attempt failed, and when to make the next.
pub struct Failure {
    pub error: String,
    pub retry_in: Duration,
    /// The receiver has asked for no call at all for this long.
    pub retry_after: Option<Duration>,
}

/// How far behind one webhook's receiver is.
pub struct Backlog {
    /// The webhook's name, in lower case.
    pub webhook: String,
    pub pending: i64,
    pub oldest_pending_at: Option<Time>,
    pub last_error: Option<String>,
}

impl Store {
    /// Creates a delivery for each event past each webhook's cursor. Returns whether more events may remain.
    pub async fn enqueue_deliveries(&self) -> Result<bool> {
        let sql = "WITH behind AS (
                       SELECT c.id, c.event_id, r.doc::jsonb -> 'events' AS types
                       FROM webhook_cursors c JOIN records r ON r.kind = 'webhook' AND r.id = c.name
                       WHERE (SELECT wait_until_durable()) AND c.event_id < (SELECT max(id) FROM events)
                       FOR UPDATE OF c SKIP LOCKED
                   ), next AS (
                       SELECT behind.id AS webhook_id, e.*, coalesce(types ? e.type, true) AS wanted FROM behind,
                       LATERAL (SELECT id, type, doc FROM events WHERE id > behind.event_id ORDER BY id LIMIT $1) e
                   ), made AS (
                       INSERT INTO deliveries (webhook_id, event_id, type, event)
                       SELECT webhook_id, id, type, doc::json FROM next WHERE wanted
                   )
                   UPDATE webhook_cursors c SET event_id = last
                   FROM (SELECT webhook_id, max(id) AS last, count(*) FROM next GROUP BY webhook_id) step
                   WHERE c.id = step.webhook_id RETURNING step.count";
        let counts: Vec<i64> =
            in_time(sqlx::query_scalar(sql).bind(BATCH_ROWS).fetch_all(self.executor())).await?;
        Ok(counts.contains(&BATCH_ROWS))
    }

    /// Claims the deliveries that have been due longest. Each webhook gets as many as it has `room` for, or else `usual_room`.
    pub async fn claim_deliveries(
        &self,
        usual_room: usize,
        room: &HashMap<WebhookId, usize>,
        claim_duration: Duration,
    ) -> Result<Vec<Claim>> {
        let sql = "WITH due AS (
                       SELECT d.*, r.doc AS webhook
                       FROM webhook_cursors c JOIN records r ON r.kind = 'webhook' AND r.id = c.name
                       LEFT JOIN unnest($2::bigint[], $3::bigint[]) known (id, room) ON known.id = c.id,
                       LATERAL (
                           SELECT webhook_id, event_id FROM deliveries
                           WHERE webhook_id = c.id AND status = 'pending' AND next_attempt_at <= now()
                           ORDER BY next_attempt_at, event_id LIMIT coalesce(room, $1) FOR UPDATE SKIP LOCKED
                       ) d
                       WHERE coalesce(c.paused_until <= now(), true)
                   )
                   UPDATE deliveries d
                   SET attempts = attempts + 1, last_attempt_at = now(), next_attempt_at = now() + make_interval(secs => $4)
                   FROM due WHERE (d.webhook_id, d.event_id) = (due.webhook_id, due.event_id)
                   RETURNING d.webhook_id, due.webhook, d.id, d.event::text, d.attempts, d.event_id";
        let (ids, counts): (Vec<i64>, Vec<i64>) = room.iter().map(|(&id, &count)| (id, count as i64)).unzip();
        let query = sqlx::query_as(sql)
            .bind(usual_room as i64)
            .bind(ids)
            .bind(counts)
            .bind(claim_duration.as_secs_f64());
        let rows: Vec<(i64, String, Uuid, String, i32, i64)> =
            in_time(query.fetch_all(self.executor())).await?;
        rows.into_iter()
            .map(|(webhook_id, webhook, id, event_json, attempt, event_id)| {
                let webhook =
                    serde_json::from_str(&webhook).map_err(|error| format::unreadable("a webhook", error))?;
                Ok(Claim { webhook_id, webhook, id, event_json, attempt, event_id })
            })
            .collect()
    }

    /// Records how attempts ended. A failure counts only if no later attempt has begun.
    pub async fn record_attempts(&self, outcomes: &[(Claim, Option<Failure>)]) -> Result<()> {
        self.note_failures(outcomes).await?;
        let sql = "UPDATE deliveries d
                   SET status = CASE WHEN e.error IS NULL THEN 'delivered' ELSE 'pending' END,
                       error = e.error, next_attempt_at = now() + make_interval(secs => e.retry_in)
                   FROM unnest($1::bigint[], $2::bigint[], $3::uuid[], $4::integer[], $5::text[], $6::float8[])
                        e (webhook_id, event_id, id, attempt, error, retry_in)
                   WHERE (d.webhook_id, d.event_id, d.id) = (e.webhook_id, e.event_id, e.id)
                     AND (e.error IS NULL OR d.status = 'pending' AND d.attempts = e.attempt)";
        let claims = || outcomes.iter().map(|(claim, _)| claim);
        let failures = || outcomes.iter().map(|(_, failure)| failure.as_ref());
        let query = sqlx::query(sql)
            .bind(claims().map(|claim| claim.webhook_id).collect::<Vec<_>>())
            .bind(claims().map(|claim| claim.event_id).collect::<Vec<_>>())
            .bind(claims().map(|claim| claim.id).collect::<Vec<_>>())
            .bind(claims().map(|claim| claim.attempt).collect::<Vec<_>>())
            .bind(failures().map(|failure| Some(&*failure?.error)).collect::<Vec<_>>())
            .bind(failures().map(|failure| Some(failure?.retry_in.as_secs_f64())).collect::<Vec<_>>());
        in_time(query.execute(self.executor())).await.map(drop)
    }

    /// Notes for each webhook which delivery failed last, and any pause that its receiver asked for.
    async fn note_failures(&self, outcomes: &[(Claim, Option<Failure>)]) -> Result<()> {
        let mut latest: HashMap<WebhookId, (i64, Option<Duration>)> = HashMap::new();
        for (claim, failure) in outcomes {
            let Some(failure) = failure else { continue };
            let (event_id, pause) = latest.entry(claim.webhook_id).or_default();
            (*event_id, *pause) = (claim.event_id, failure.retry_after.max(*pause));
        }
        // One row at a time can't deadlock with another node.
        for (webhook_id, (event_id, pause)) in latest {
            let sql = "UPDATE webhook_cursors SET failed_event_id = $2,
                       paused_until = greatest(paused_until, now() + make_interval(secs => $3)) WHERE id = $1";
            let query =
                sqlx::query(sql).bind(webhook_id).bind(event_id).bind(pause.map(|pause| pause.as_secs_f64()));
            in_time(query.execute(self.executor())).await?;
        }
        Ok(())
    }

    /// Returns the backlog of one webhook, or of all.
    pub async fn backlogs(&self, only: Option<&Name>) -> Result<Vec<Backlog>> {
        let sql = "SELECT name,
                       (SELECT count(*) FROM (SELECT FROM deliveries WHERE webhook_id = c.id AND status = 'pending' LIMIT $2) counted),
                       (SELECT created_at FROM deliveries WHERE webhook_id = c.id AND status = 'pending' ORDER BY event_id LIMIT 1),
                       (SELECT error FROM deliveries WHERE webhook_id = c.id AND event_id = c.failed_event_id)
                   FROM webhook_cursors c WHERE name = $1 OR $1 IS NULL";
        let query = sqlx::query_as(sql)
            .bind(only.map(|name| name.canonical().to_string()))
            .bind(limits::COUNTED_DELIVERIES);
        let rows = in_time(query.fetch_all(self.executor())).await?;
        let backlog = |(webhook, pending, oldest, last_error): (_, _, Option<DateTime<Utc>>, _)| Backlog {
            webhook,
            pending,
            oldest_pending_at: oldest.map(Time::from),
            last_error,
        };
        Ok(rows.into_iter().map(backlog).collect())
    }

    /// Marks deliveries that have been pending for `max_age` as failed. Returns how many of them belong to a webhook
    /// that still exists, and whether more may remain.
    pub async fn abandon_deliveries(&self, max_age: Duration) -> Result<(u64, bool)> {
        let sql = "UPDATE deliveries SET status = 'failed', next_attempt_at = NULL WHERE ctid = ANY (ARRAY(
                       SELECT ctid FROM deliveries WHERE status = 'pending'
                       AND created_at < now() - make_interval(secs => $1) LIMIT $2 FOR UPDATE SKIP LOCKED))
                   RETURNING webhook_id IN (SELECT id FROM webhook_cursors)";
        let query = sqlx::query_scalar(sql).bind(max_age.as_secs_f64()).bind(BATCH_ROWS);
        let webhook_exists: Vec<bool> = in_time(query.fetch_all(self.executor())).await?;
        let lost = webhook_exists.iter().filter(|&&exists| exists).count();
        Ok((lost as u64, webhook_exists.len() as i64 == BATCH_ROWS))
    }

    /// Deletes one batch of the deliveries that are older than `keep`. Returns whether more may remain.
    pub async fn prune_deliveries(&self, status: DeliveryStatus, keep: Duration) -> Result<bool> {
        let sql = "DELETE FROM deliveries WHERE ctid = ANY (ARRAY(
                       SELECT ctid FROM deliveries WHERE status = $3
                       AND created_at < now() - make_interval(secs => $1) LIMIT $2 FOR UPDATE SKIP LOCKED))";
        let query = sqlx::query(sql).bind(keep.as_secs_f64()).bind(BATCH_ROWS).bind(status.name());
        Ok(in_time(query.execute(self.executor())).await?.rows_affected() as i64 == BATCH_ROWS)
    }

    /// Returns a page of a webhook's deliveries, each with the id of its event.
    pub async fn deliveries(
        &self,
        webhook: &Name,
        status: Option<DeliveryStatus>,
        paging: Paging,
    ) -> Result<Vec<(i64, Delivery)>> {
        // The status is part of the text, so that the plan can use the index of those that are not delivered.
        let of_status = status.map(|status| format!("AND status = '{}'", status.name())).unwrap_or_default();
        let sql = format!(
            "SELECT * FROM (
                 SELECT event_id AS id, id AS delivery_id, type, status, attempts, created_at, last_attempt_at, next_attempt_at, error
                 FROM deliveries WHERE webhook_id = (SELECT id FROM webhook_cursors WHERE name = $3) {of_status}
             ) deliveries WHERE {}",
            paging.clause()
        );
        let query = sqlx::query(AssertSqlSafe(sql))
            .bind(paging.start())
            .bind(paging.limit)
            .bind(webhook.canonical().to_string());
        in_time(
            query
                .try_map(|row| Ok((row.try_get("id")?, delivery_from_row(&row)?)))
                .fetch_all(self.executor()),
        )
        .await
    }
}

fn delivery_from_row(row: &PgRow) -> sqlx::Result<Delivery> {
    let time = |column: &str| row.try_get(column).map(|time: Option<DateTime<Utc>>| time.map(Time::from));
    Ok(Delivery {
        id: row.try_get("delivery_id")?,
        kind: row.try_get("type")?,
        status: match row.try_get("status")? {
            "pending" => DeliveryStatus::Pending,
            "delivered" => DeliveryStatus::Delivered,
            _ => DeliveryStatus::Failed,
        },
        attempts: row.try_get("attempts")?,
        created_at: time("created_at")?.unwrap_or_default(),
        last_attempt_at: time("last_attempt_at")?,
        next_attempt_at: time("next_attempt_at")?,
        error: row.try_get("error")?,
    })
}
