//! This module reads a set of ratings in order, from the table that a trigger keeps in step with the players' records.

use super::{Result, Store, in_time};
use crate::domain::{Name, Rating};

impl Store {
    /// Returns the best players of a set who come after this rating and player, each by their canonical id.
    pub async fn leaderboard(
        &self,
        set: &Name,
        after: Option<(f64, &str)>,
        limit: i64,
    ) -> Result<Vec<(String, Rating)>> {
        let sql = "SELECT player_id, rating, uncertainty, matches FROM leaderboards
                   WHERE (SELECT wait_until_durable()) AND name = $1 AND (rating, player_id) < ($2, $3)
                   ORDER BY rating DESC, player_id DESC LIMIT $4";
        let (rating, player) = after.unwrap_or((f64::INFINITY, ""));
        let query =
            sqlx::query_as(sql).bind(set.canonical().to_string()).bind(rating).bind(player).bind(limit);
        let rows: Vec<(String, f64, f64, i64)> = in_time(query.fetch_all(self.executor())).await?;
        let entry = |(player, rating, uncertainty, matches)| {
            (player, Rating { rating, uncertainty, matches: matches as u32 })
        };
        Ok(rows.into_iter().map(entry).collect())
    }
}
