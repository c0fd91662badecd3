//! This module finds the leases that have run out.

use foldhash::HashMap;

use super::{DedicatedConnection, Result, in_time};
use crate::domain::Lease;

/// The most that the service clock moves between two commits. No more of an outage than this counts against a
/// lease.
pub(super) const CLOCK_STEP_MS: i64 = 500;

/// Returns up to `most` leases that end within `horizon_ms`, soonest first, each with the milliseconds it has left.
pub async fn ending_leases(
    connection: &mut DedicatedConnection,
    horizon_ms: i64,
    most: i64,
) -> Result<Vec<(Lease, i64)>> {
    let sql = "WITH now AS MATERIALIZED (SELECT service_ms(c, $1) AS ms FROM clock c)
               SELECT name, ends_ms - (SELECT ms FROM now) FROM leases WHERE ends_ms <= (SELECT ms + $2 FROM now)
               ORDER BY ends_ms LIMIT $3";
    let query = sqlx::query_as(sql).bind(CLOCK_STEP_MS).bind(horizon_ms).bind(most);
    let rows = in_time(query.fetch_all(connection.executor().await?)).await;
    Ok(parse(connection.checked(rows)?).collect())
}

/// Returns how many milliseconds each of these leases has left. One that does not exist is left out.
pub async fn lease_time_left(
    connection: &mut DedicatedConnection,
    leases: &[Lease],
) -> Result<HashMap<Lease, i64>> {
    let sql =
        "SELECT name, ends_ms - (SELECT service_ms(c, $1) FROM clock c) FROM leases WHERE name = ANY ($2)";
    let query =
        sqlx::query_as(sql).bind(CLOCK_STEP_MS).bind(Vec::from_iter(leases.iter().map(Lease::to_string)));
    let rows = in_time(query.fetch_all(connection.executor().await?)).await;
    Ok(parse(connection.checked(rows)?).collect())
}

fn parse(rows: Vec<(String, i64)>) -> impl Iterator<Item = (Lease, i64)> {
    rows.into_iter().filter_map(|(name, left_ms)| Some((Lease::parse(&name)?, left_ms)))
}
