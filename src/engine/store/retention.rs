//! This module deletes what is old, in steps small enough to disturb nobody. Each says whether there may be more.

use std::time::Duration;

use super::{Result, Store, in_time};

const STEP: i64 = 2_000;

impl Store {
    /// Keeps the newest of the old commits too, since an idle node's view stands on it.
    pub async fn prune_feed(&self, keep: Duration) -> Result<bool> {
        let sql = "DELETE FROM feed WHERE seq >= (SELECT min(seq) FROM feed) AND seq < (
                       SELECT max(seq) FROM (SELECT seq, at FROM feed ORDER BY seq LIMIT $2 / 4 + 1) oldest
                       WHERE at < now() - make_interval(secs => $1))
                   AND seq < least(last_durable_seq(), (SELECT min(seq) FROM feed_holds WHERE until > now()))";
        Ok(self.delete(sql, keep, None).await? >= STEP / 4)
    }

    /// Keeps only the last mark, which says all that the others do.
    pub async fn prune_durable_marks(&self) -> Result<bool> {
        let sql = "DELETE FROM durable_marks WHERE ctid = ANY (ARRAY(
                       SELECT ctid FROM durable_marks
                       WHERE (seq, id) < (SELECT seq, id FROM durable_marks ORDER BY seq DESC, id DESC LIMIT 1)
                       ORDER BY seq, id LIMIT $1 FOR UPDATE SKIP LOCKED))";
        Ok(in_time(sqlx::query(sql).bind(STEP).execute(self.executor())).await?.rows_affected() as i64
            >= STEP)
    }

    /// Keeps whatever a webhook has yet to be given.
    pub async fn prune_events(&self, keep: Duration) -> Result<bool> {
        let sql = "DELETE FROM events WHERE id >= (SELECT min(id) FROM events) AND id <= least(
                       (SELECT coalesce(max(id), 0) FROM (SELECT id, at FROM events ORDER BY id LIMIT $2) oldest
                        WHERE at < now() - make_interval(secs => $1)),
                       (SELECT min(event_id) FROM webhook_cursors))";
        Ok(self.delete(sql, keep, None).await? >= STEP)
    }

    pub async fn prune_audit(&self, keep: Duration) -> Result<bool> {
        let sql = "DELETE FROM audit WHERE id >= (SELECT min(id) FROM audit) AND id <= (
                       SELECT coalesce(max(id), 0) FROM (SELECT id, at FROM audit ORDER BY id LIMIT $2) oldest
                       WHERE at < now() - make_interval(secs => $1))";
        Ok(self.delete(sql, keep, None).await? >= STEP)
    }

    /// Prunes one of the kinds of cold record that are kept only for a time. A lineup stays for as long as its match,
    /// and a penalty for as long as it runs.
    pub async fn prune_records(&self, kind: &str, keep: Duration) -> Result<bool> {
        let sql = "DELETE FROM records WHERE ctid = ANY (ARRAY(
                       SELECT ctid FROM records r WHERE kind = $3 AND kind IN
                           ('replay', 'tombstone', 'match', 'friends', 'declines', 'lineup', 'penalty', 'recent_matches', 'blocks')
                       AND written_at < now() - make_interval(secs => $1) AND CASE kind
                           WHEN 'lineup' THEN (SELECT true FROM records m WHERE m.kind = 'match' AND m.id = r.id) IS NULL
                           WHEN 'penalty' THEN (doc::json ->> 'until')::timestamptz < now()
                           ELSE true END
                       LIMIT $2 FOR UPDATE SKIP LOCKED))";
        Ok(self.delete(sql, keep, Some(kind)).await? >= STEP)
    }

    async fn delete(&self, sql: &'static str, keep: Duration, kind: Option<&str>) -> Result<i64> {
        let query = sqlx::query(sql).bind(keep.as_secs_f64()).bind(STEP).bind(kind);
        Ok(in_time(query.execute(self.executor())).await?.rows_affected() as i64)
    }
}
