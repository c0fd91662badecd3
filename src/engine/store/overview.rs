//! Stores samples of the service's size, and each node's status.
//!
//! Their times come from Postgres's clock, so the nodes' clocks need not agree.

use std::collections::BTreeMap;
use std::time::Duration;

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::{Error, Result, Store, in_time};
use crate::domain::overview::{NodeIdentity, NodeReport, NodeStatus, QueueSample, Sample, Samples};

const SAMPLE_INTERVAL_SECS: i32 = 5;
/// A longer period is read in longer steps, so that any period costs about this many rows.
const MAX_STEPS: i32 = 240;
const SILENT_AFTER_SECS: f64 = 10.0;
const PRUNE_BATCH_ROWS: i64 = 500;

impl Store {
    /// Stores a sample for the current interval, unless some node already has.
    pub async fn insert_sample_if_absent(
        &self,
        sessions: usize,
        players: usize,
        queues: &BTreeMap<String, QueueSample>,
    ) -> Result<()> {
        let sql = "INSERT INTO samples (at, sessions, players, queues)
                   VALUES (date_bin(make_interval(secs => $1), now(), 'epoch'), $2, $3, $4::jsonb) ON CONFLICT DO NOTHING";
        let query = sqlx::query(sql).bind(SAMPLE_INTERVAL_SECS).bind(sessions as i64).bind(players as i64);
        in_time(query.bind(serde_json::json!(queues).to_string()).execute(self.executor())).await.map(drop)
    }

    /// Divides the period into equal steps, and returns the latest sample of each step.
    pub async fn samples(&self, period_secs: u32) -> Result<Samples> {
        let sql = "WITH span AS MATERIALIZED (
                       SELECT min(at) AS first, max(at) AS last FROM samples WHERE at > now() - make_interval(secs => $1)
                   )
                   SELECT secs, at, sessions, players, queues::text
                   FROM span,
                        LATERAL (SELECT $2 * greatest(1, ceil(date_part('epoch', last - first) / $2 / $3))::int) s (secs),
                        make_interval(secs => secs) step,
                        generate_series(date_bin(step, first, 'epoch'), last, step) start,
                        LATERAL (SELECT * FROM samples WHERE at >= greatest(start, first) AND at < start + step
                                 ORDER BY at DESC LIMIT 1) latest
                   ORDER BY at";
        let query =
            sqlx::query_as(sql).bind(f64::from(period_secs)).bind(SAMPLE_INTERVAL_SECS).bind(MAX_STEPS);
        let rows: Vec<(i32, DateTime<Utc>, i64, i64, String)> =
            in_time(query.fetch_all(self.executor())).await?;
        let step_secs = rows.first().map_or(SAMPLE_INTERVAL_SECS, |&(secs, ..)| secs);
        let items = rows.into_iter().map(|(_, at, sessions, players, queues)| {
            let queues = serde_json::from_str(&queues)
                .map_err(|error| Error::Unreadable(format!("the sample of {at} can't be read: {error}")))?;
            Ok(Sample { at: at.into(), sessions, players, queues })
        });
        Ok(Samples { items: items.collect::<Result<_>>()?, step_secs })
    }

    pub async fn report_node(&self, node: &NodeIdentity, draining: bool) -> Result<()> {
        let sql = "INSERT INTO nodes (id, name, listen, version, draining) VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (id) DO UPDATE SET draining = $5, seen_at = now()";
        let query = sqlx::query(sql).bind(node.id).bind(&node.name).bind(&node.listen).bind(&node.version);
        in_time(query.bind(draining).execute(self.executor())).await.map(drop)
    }

    /// Lists the nodes. It leaves out one that drained and stopped, and one that a newer node on its address replaced.
    pub async fn nodes(&self) -> Result<Vec<NodeReport>> {
        type Row = (Uuid, String, String, String, bool, bool, DateTime<Utc>, DateTime<Utc>);
        let sql = "SELECT id, name, listen, version, draining, silent, started_at, seen_at
                   FROM nodes n, LATERAL (SELECT seen_at < now() - make_interval(secs => $1)) s (silent)
                   WHERE NOT (draining AND silent) AND NOT EXISTS (
                       SELECT FROM nodes later
                       WHERE (later.name, later.listen) = (n.name, n.listen) AND n.listen NOT LIKE '%:0' AND later.started_at > n.seen_at)
                   ORDER BY name, listen, started_at";
        let rows: Vec<Row> =
            in_time(sqlx::query_as(sql).bind(SILENT_AFTER_SECS).fetch_all(self.executor())).await?;
        let report = |(id, name, listen, version, draining, silent, started_at, seen_at): Row| NodeReport {
            identity: NodeIdentity { id, name, listen, version },
            status: match (draining, silent) {
                (true, _) => NodeStatus::Draining,
                (false, true) => NodeStatus::Silent,
                (false, false) => NodeStatus::Ready,
            },
            started_at: started_at.into(),
            seen_at: seen_at.into(),
        };
        Ok(rows.into_iter().map(report).collect())
    }

    /// Deletes one small batch of old samples, and of nodes that have long been silent.
    pub async fn prune_overview(&self, keep_samples: Duration, keep_nodes: Duration) -> Result<()> {
        let sql = "WITH gone AS (
                       DELETE FROM nodes WHERE id = ANY (ARRAY(
                           SELECT id FROM nodes WHERE seen_at < now() - make_interval(secs => $2) LIMIT $3 FOR UPDATE SKIP LOCKED))
                   )
                   DELETE FROM samples WHERE at = ANY (ARRAY(
                       SELECT at FROM samples WHERE at < now() - make_interval(secs => $1) ORDER BY at LIMIT $3 FOR UPDATE SKIP LOCKED))";
        let query = sqlx::query(sql).bind(keep_samples.as_secs_f64()).bind(keep_nodes.as_secs_f64());
        in_time(query.bind(PRUNE_BATCH_ROWS).execute(self.executor())).await.map(drop)
    }
}
