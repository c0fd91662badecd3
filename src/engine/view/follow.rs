//! This module holds the loop that loads the view and keeps it current.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use uuid::Uuid;

use super::{View, ViewState};
use crate::engine::metrics;
use crate::engine::store::{self, DedicatedConnection, Error};

const QUERY_TIMEOUT: Duration = Duration::from_secs(2);
/// With nobody at the barrier a round still runs this often, to wake held polls.
const IDLE_GAP: Duration = Duration::from_millis(20);
const RETRY_GAP: Duration = Duration::from_millis(100);

pub struct Follower {
    pub view: Arc<View>,
    /// Expiry and matchmaking borrow this when they can't get a connection of their own.
    pub connection: Arc<Mutex<DedicatedConnection>>,
    pub node_id: Uuid,
}

impl Follower {
    /// Reads the feed in rounds, for ever. While anyone waits, one round follows another with no gap.
    pub async fn run(self) {
        let view = &self.view;
        loop {
            _ = tokio::time::timeout(IDLE_GAP, view.wanted.notified()).await;
            // Requests that have arrived but not yet been read can share this round too.
            tokio::task::yield_now().await;
            let (round, began) = (view.rounds.begin(), Instant::now());
            let result = self.round().await;
            let was_connected = view.connected.swap(result.is_ok(), Ordering::SeqCst);
            round.finish(result.is_ok());
            match result {
                Ok(()) if was_connected => metrics::view_current_at(began),
                Ok(()) => tracing::info!("following the database again"),
                Err(error) => {
                    if was_connected {
                        tracing::error!(%error, "lost the database; answering 503 until it is back");
                    }
                    view.failed.notify_waiters();
                    view.waiters.wake_all();
                    tokio::time::sleep(RETRY_GAP).await;
                }
            }
        }
    }

    async fn round(&self) -> store::Result<()> {
        let connection = &mut *self.connection.lock().await;
        let mut result = self.catch_up(connection).await;
        if matches!(result, Err(Error::Sql(_))) {
            // A broken connection doesn't mean a broken database.
            connection.disconnect();
            result = self.catch_up(connection).await;
        }
        if matches!(result, Err(Error::FeedPositionLost)) {
            tracing::warn!(
                "the database was restored or failed over, or this node fell far behind; loading it afresh"
            );
            result = self.load(connection).await;
        }
        result.inspect_err(|_| connection.disconnect())
    }

    /// Replaces the view with what the database holds, and catches up with what was committed meanwhile.
    pub async fn load(&self, connection: &mut DedicatedConnection) -> store::Result<()> {
        store::hold_feed(connection, self.node_id).await?;
        // A load takes in its rows as they come, so the store can't repeat it as it does other statements.
        let fresh = loop {
            match ViewState::load(connection).await {
                Err(error) if error.is_serialization_failure() => {}
                loaded => break loaded?,
            }
        };
        let old = std::mem::replace(&mut *self.view.state.write(), fresh);
        self.view.waiters.wake_all();
        tokio::task::spawn_blocking(move || drop(old));
        self.catch_up(connection).await?;
        store::release_feed(connection, self.node_id).await
    }

    /// Reads the feed to its last durable commit.
    async fn catch_up(&self, connection: &mut DedicatedConnection) -> store::Result<()> {
        loop {
            let from = self.view.read().position;
            let (commits, more) =
                tokio::time::timeout(QUERY_TIMEOUT, store::read_feed(connection, from)).await??;
            // The committer applies commits too, so some of these may be there already.
            for commit in commits.iter().filter(|commit| commit.after == self.view.read().position) {
                self.view.apply(commit.decode()?);
            }
            if !more {
                return Ok(());
            }
        }
    }
}
