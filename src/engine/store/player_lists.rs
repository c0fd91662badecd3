//! This module asks Postgres about lists of friends and of blocks, which can be too large to fetch 200 at a time.

use foldhash::HashSet;

use super::{Result, Store, in_time};
use crate::domain::{ColdRecord, PlayerId};

impl Store {
    /// Returns those of `players` who have `other` on their list of this kind.
    pub async fn who_lists<List: ColdRecord<Id = PlayerId>>(
        &self,
        players: &[&PlayerId],
        other: &PlayerId,
    ) -> Result<HashSet<PlayerId>> {
        if players.is_empty() {
            return Ok(HashSet::default());
        }
        // Searching the text is much cheaper than parsing it, and rules out nearly every list.
        let sql = "SELECT id FROM records WHERE (SELECT wait_until_durable()) AND kind = $3 AND id = ANY ($1)
                   AND CASE WHEN strpos(doc, to_json($2::text)::text) > 0 THEN doc::jsonb -> 'player_ids' ? $2 END";
        let ids: Vec<String> = players.iter().map(|player| player.canonical()).collect();
        let found: Vec<String> = in_time(
            sqlx::query_scalar(sql)
                .bind(ids)
                .bind(other.canonical())
                .bind(List::key(other).kind())
                .fetch_all(self.executor()),
        )
        .await?;
        Ok(found.iter().filter_map(|id| id.parse().ok()).collect())
    }

    /// Marks these players' lists as in use, so that they are not pruned.
    pub async fn keep_lists_of(&self, players: &HashSet<PlayerId>) -> Result<()> {
        // Skipping a locked row keeps this from ever delaying a commit, which marks the row itself.
        let sql = "UPDATE records SET written_at = now() WHERE ctid = ANY (ARRAY(
                       SELECT ctid FROM records WHERE kind IN ('friends', 'blocks') AND id = ANY ($1)
                       AND written_at < now() - interval '1 day' FOR UPDATE SKIP LOCKED))";
        let ids: Vec<String> = players.iter().map(PlayerId::canonical).collect();
        in_time(sqlx::query(sql).bind(ids).execute(self.executor())).await.map(drop)
    }
}
