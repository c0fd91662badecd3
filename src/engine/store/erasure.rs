//! This module finds the rows that mention an erased player, a small step at a time, and rewrites those of history.

use serde_json::{Map, Value};

use super::{Result, Store, format, in_time};
use crate::domain::{PlayerId, RecordKey};

/// A record can be a list of 2,000 friends, and an event is small.
const RECORDS_PER_STEP: i64 = 500;
const EVENTS_PER_STEP: i64 = 5_000;

/// Turns texts into patterns for `LIKE`.
fn patterns(terms: &[String]) -> Vec<String> {
    terms
        .iter()
        .map(|term| format!("%{}%", term.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_")))
        .collect()
}

impl Store {
    /// Looks at the records of a kind that follow `after`. Returns those that hold one of `terms`, and where to go on from.
    pub async fn records_mentioning(
        &self,
        kind: &str,
        after: &str,
        terms: &[String],
    ) -> Result<(Vec<RecordKey>, Option<String>)> {
        let sql = r#"SELECT coalesce(array_agg(id) FILTER (WHERE lower(doc COLLATE "C") LIKE ANY ($3)), '{}'), max(id)
                     FROM (SELECT id, doc FROM records WHERE kind = $1 AND id > $2 ORDER BY id LIMIT $4) step"#;
        let query = sqlx::query_as(sql).bind(kind).bind(after).bind(patterns(terms)).bind(RECORDS_PER_STEP);
        let (ids, last): (Vec<String>, Option<String>) = in_time(query.fetch_one(self.executor())).await?;
        Ok((ids.iter().map(|id| format::key(kind, id)).collect::<Result<_>>()?, last))
    }

    /// Passes each event that holds one of `terms` to `rewrite`, and stores it again if that returns true. It then does the
    /// same for the copies that webhooks have been given.
    pub async fn rewrite_events(
        &self,
        terms: &[String],
        rewrite: impl Fn(&mut Map<String, Value>) -> bool,
    ) -> Result<()> {
        // Each query also returns the last row of a full step, which says where to go on from.
        const TABLES: [(&str, &str); 2] = [
            (
                r#"SELECT * FROM (SELECT $1::bigint, id, doc, row_number() OVER (ORDER BY id) = $4 AS is_last
                                  FROM events WHERE id > $2 ORDER BY id LIMIT $4) step
                   WHERE is_last OR lower(doc COLLATE "C") LIKE ANY ($3)"#,
                "UPDATE events e SET doc = n.doc, player_id = CASE WHEN n.doc::json ->> 'player_id' LIKE 'erased-%'
                     THEN n.doc::json ->> 'player_id' ELSE e.player_id END
                 FROM unnest($1::bigint[], $2::bigint[], $3::text[]) n (unused, id, doc) WHERE e.id = n.id",
            ),
            (
                r#"SELECT * FROM (SELECT webhook_id, event_id, event::text AS doc, row_number() OVER (ORDER BY webhook_id, event_id) = $4 AS is_last
                                  FROM deliveries WHERE (webhook_id, event_id) > ($1, $2) ORDER BY webhook_id, event_id LIMIT $4) step
                   WHERE is_last OR lower(doc COLLATE "C") LIKE ANY ($3)"#,
                "UPDATE deliveries d SET event = n.doc::json
                 FROM unnest($1::bigint[], $2::bigint[], $3::text[]) n (webhook_id, event_id, doc)
                 WHERE (d.webhook_id, d.event_id) = (n.webhook_id, n.event_id)",
            ),
        ];
        for (select, update) in TABLES {
            let mut next = Some((0_i64, 0_i64));
            while let Some((webhook_id, event_id)) = next.take() {
                let query = sqlx::query_as(select)
                    .bind(webhook_id)
                    .bind(event_id)
                    .bind(patterns(terms))
                    .bind(EVENTS_PER_STEP);
                let rows: Vec<(i64, i64, String, bool)> = in_time(query.fetch_all(self.executor())).await?;
                let mut rewritten: (Vec<i64>, Vec<i64>, Vec<String>) = Default::default();
                for (webhook_id, event_id, doc, is_last) in rows {
                    next = next.or(is_last.then_some((webhook_id, event_id)));
                    let mut event =
                        serde_json::from_str(&doc).map_err(|error| format::unreadable("an event", error))?;
                    if rewrite(&mut event) {
                        rewritten.extend([(webhook_id, event_id, format::encode(&event)?)]);
                    }
                }
                if !rewritten.0.is_empty() {
                    in_time(
                        sqlx::query(update)
                            .bind(rewritten.0)
                            .bind(rewritten.1)
                            .bind(rewritten.2)
                            .execute(self.executor()),
                    )
                    .await?;
                }
            }
        }
        Ok(())
    }

    /// Deletes the notes of these players' last heartbeats, which can outlast their seats.
    pub async fn forget_heartbeats(&self, players: impl Iterator<Item = &PlayerId>) -> Result<()> {
        let sql = "DELETE FROM leases WHERE name LIKE 'heartbeat:%' AND substr(name, length('heartbeat:') + 38) = ANY ($1)";
        in_time(
            sqlx::query(sql).bind(Vec::from_iter(players.map(PlayerId::canonical))).execute(self.executor()),
        )
        .await
        .map(drop)
    }
}
