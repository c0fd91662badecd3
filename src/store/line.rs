//! One connection, kept by one loop. It spares each use the round trip that a pool spends on a ping.

use std::sync::Arc;

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, PgConnection};

use super::Result;

pub struct Line {
    options: Arc<PgConnectOptions>,
    connection: Option<PgConnection>,
}

impl Line {
    pub(super) fn new(options: Arc<PgConnectOptions>) -> Self {
        Self { options, connection: None }
    }

    pub(super) async fn connection(&mut self) -> Result<&mut PgConnection> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => Box::pin(self.options.connect()).await?,
        };
        Ok(self.connection.insert(connection))
    }

    /// Drops the connection, whose state is unknown after an error. The next use makes a new one.
    pub fn hang_up(&mut self) {
        self.connection = None;
    }
}
