//! This module lets the nodes agree, without knowing of each other, which of them does each job for now.

use std::time::Duration;

use uuid::Uuid;

use super::{DedicatedConnection, Result, in_time};

#[derive(Clone, Copy)]
pub enum Job {
    Expiry,
    Matchmaking,
    Erasure,
}

/// Takes or renews the claim on a job for `hold`. Returns false if another node has it.
pub async fn claim_job(
    connection: &mut DedicatedConnection,
    job: Job,
    node: Uuid,
    hold: Duration,
) -> Result<bool> {
    let name = match job {
        Job::Expiry => "expiry",
        Job::Matchmaking => "matchmaking",
        Job::Erasure => "erasure",
    };
    let query = sqlx::query_scalar("SELECT claim_job($1, $2, make_interval(secs => $3))");
    let result =
        in_time(query.bind(name).bind(node).bind(hold.as_secs_f64()).fetch_one(connection.executor().await?))
            .await;
    connection.checked(result)
}
