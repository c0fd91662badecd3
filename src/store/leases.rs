//! Finding the leases that have run out.

use super::batch::CLOCK_STEP_MS;
use super::{Result, Store, in_time};
use crate::domain::Lease;

impl Store {
    /// Up to `most` leases that end within `horizon_ms`, soonest first, each with the milliseconds it has left.
    pub async fn ending_leases(&self, horizon_ms: i64, most: i64) -> Result<Vec<(Lease, i64)>> {
        let sql = "WITH now AS MATERIALIZED (SELECT service_ms(c, $1) AS ms FROM clock c)
                   SELECT name, ends_ms - (SELECT ms FROM now) FROM leases WHERE ends_ms <= (SELECT ms + $2 FROM now)
                   ORDER BY ends_ms LIMIT $3";
        let query = sqlx::query_as(sql).bind(CLOCK_STEP_MS).bind(horizon_ms).bind(most);
        let rows: Vec<(String, i64)> = in_time(query.fetch_all(&self.pool)).await?;
        Ok(rows.into_iter().filter_map(|(name, left_ms)| Some((Lease::parse(&name)?, left_ms))).collect())
    }
}
