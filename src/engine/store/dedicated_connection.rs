//! This module defines one connection, kept by one loop. It spares each use the round trip that a pool spends on a
//! ping.

use std::sync::Arc;
use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, PgConnection};

use super::{Result, Retrying};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

pub struct DedicatedConnection {
    options: Arc<PgConnectOptions>,
    connection: Option<PgConnection>,
}

impl DedicatedConnection {
    pub(super) fn new(options: Arc<PgConnectOptions>) -> Self {
        Self { options, connection: None }
    }

    pub(super) async fn get(&mut self) -> Result<&mut PgConnection> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => Box::pin(self.options.connect()).await?,
        };
        Ok(self.connection.insert(connection))
    }

    /// Returns the connection for a statement that is a transaction of its own, or that is part of one at read committed.
    pub(super) async fn executor(&mut self) -> Result<Retrying<'_>> {
        self.get().await.map(Retrying::Connection)
    }

    /// Connects if need be, and returns whether that worked.
    pub async fn is_available(&mut self) -> bool {
        tokio::time::timeout(CONNECT_TIMEOUT, self.get()).await.is_ok_and(|connection| connection.is_ok())
    }

    /// Passes on a query's result, and drops the connection if the query failed.
    pub(super) fn checked<T>(&mut self, result: Result<T>) -> Result<T> {
        result.inspect_err(|_| self.disconnect())
    }

    /// Drops the connection, whose state is unknown after an error. The next use makes a new one.
    pub fn disconnect(&mut self) {
        self.connection = None;
    }
}
