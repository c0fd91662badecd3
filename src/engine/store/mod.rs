//! This module has all the SQL.

mod batch;
mod commit_log;
mod connect_options;
mod dedicated_connection;
mod deliveries;
mod encoded;
mod erasure;
mod error;
mod feed;
mod format;
mod history;
mod job_claims;
mod leaderboards;
mod leases;
#[cfg(test)]
pub mod memory_log;
mod migrations;
mod overview;
mod player_lists;
mod postgres_log;
mod records;
mod retention;
mod retrying;
#[cfg(test)]
mod round_trip_tests;
mod warnings;

use std::time::{Duration, Instant};

use sqlx::PgPool;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};

pub use self::batch::{Basis, Batch};
pub use self::commit_log::{CommitLog, Outcome};
pub use self::dedicated_connection::DedicatedConnection;
pub use self::deliveries::{Backlog, Claim, Failure, WebhookId};
pub use self::error::{Error, Result, unavailable};
pub use self::feed::{Commit, FeedEntry, Position, hold_feed, read_feed, release_feed};
pub use self::history::{AuditFilter, Paging, StoredEvent};
pub use self::job_claims::{Job, claim_job};
pub use self::leases::{ending_leases, lease_time_left};
pub use self::postgres_log::PostgresLog;
pub use self::records::load;
use self::retrying::Retrying;
use crate::engine::budget::Meter;

/// How long a read that a caller waits for may take. Promise 3 allows three seconds in all.
pub const READ_TIMEOUT: Duration = Duration::from_millis(2_500);

/// The database: a pool for occasional queries, and a [`DedicatedConnection`] for each loop that runs without pause.
#[derive(Clone)]
pub struct Store {
    pool: PgPool,
}

impl Store {
    /// Connects, and applies the migrations.
    pub async fn open(url: &str, pool_size: u32) -> Result<Self> {
        let options = connect_options::from_url(url)?;
        migrations::migrate(&options).await.map_err(|error| {
            let name = options.get_database().unwrap_or(options.get_username());
            let (host, port) = (options.get_host(), options.get_port());
            Error::Unopened(format!("{name} at {host}:{port} (check DATABASE_URL): {}", error.explain()))
        })?;
        Ok(Self::new(options, pool_size))
    }

    fn new(options: PgConnectOptions, pool_size: u32) -> Self {
        let pool = PgPoolOptions::new().max_connections(pool_size).acquire_timeout(READ_TIMEOUT);
        // This takes the place of the pool's ping. After a failover, a connection may have ended up on a standby.
        let pool = pool.test_before_acquire(false).before_acquire(|connection, _| {
            Box::pin(sqlx::query_scalar("SELECT NOT pg_is_in_recovery()").fetch_one(connection))
        });
        Self { pool: pool.connect_lazy_with(options) }
    }

    /// Returns another pool of connections to the same database.
    pub fn with_pool_of(&self, size: u32) -> Self {
        Self::new(PgConnectOptions::clone(&self.pool.connect_options()), size)
    }

    pub fn dedicated_connection(&self) -> DedicatedConnection {
        DedicatedConnection::new(self.pool.connect_options())
    }

    fn executor(&self) -> Retrying<'_> {
        Retrying::Pool(&self.pool)
    }

    /// Returns the seconds for which the oldest transaction has been open. While it is, dead rows can't be
    /// cleared.
    pub async fn oldest_transaction_secs(&self) -> Result<f64> {
        let sql = "SELECT coalesce(date_part('epoch', max(clock_timestamp() - xact_start)), 0) FROM pg_stat_activity
                   WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";
        in_time(sqlx::query_scalar(sql).fetch_one(self.executor())).await
    }
}

/// Runs a query, charges any request that made it for the time, and gives up after [`READ_TIMEOUT`].
async fn in_time<T, E>(query: impl Future<Output = std::result::Result<T, E>>) -> Result<T>
where
    Error: From<E>,
{
    let began = Instant::now();
    let result = tokio::time::timeout(READ_TIMEOUT, query).await.map_err(Error::Timeout)??;
    Meter::charge_query(began.elapsed());
    Ok(result)
}
