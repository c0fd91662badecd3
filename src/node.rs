//! One running Muster: what its handlers and jobs share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::anyhow;
use chrono::Utc;
use tokio::task::JoinSet;

use crate::commit::Commits;
use crate::config::Config;
use crate::domain::Time;
use crate::domain::rules::access;
use crate::store::Store;
use crate::view::View;

/// Tries at the first commit, which can meet another node's turn or a database that is just back.
const FIRST_COMMIT_TRIES: usize = 3;

pub struct Node {
    pub config: Config,
    pub store: Store,
    pub view: Arc<View>,
    pub commits: Commits,
    draining: AtomicBool,
}

impl Node {
    /// Migrates the database and loads the view. Adds to `tasks` the loops that follow and write it.
    pub async fn open(
        config: Config,
        database_url: &str,
        tasks: &mut JoinSet<()>,
    ) -> anyhow::Result<Arc<Self>> {
        let store = Store::open(database_url, config.database_connections).await?;
        let mut line = store.line();
        let view = Arc::new(
            View::load(&mut line).await.map_err(|error| anyhow!("can't load the database: {error}"))?,
        );
        let (commits, committer) = Commits::new(view.clone(), store.line());
        tasks.spawn(view.clone().follow(line));
        tasks.spawn(committer);

        for _ in 0..FIRST_COMMIT_TRIES {
            let secret = commits.run(|draft| {
                access::ensure_secret(draft);
                Ok(())
            });
            if secret.await.is_ok() {
                return Ok(Arc::new(Self { config, store, view, commits, draining: AtomicBool::new(false) }));
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        anyhow::bail!("can't write to the database; check that DATABASE_URL names the primary")
    }

    pub fn now(&self) -> Time {
        Utc::now().into()
    }

    /// Fails `/readyz` from now on, and lets the held polls go.
    pub fn start_draining(&self) {
        self.draining.store(true, Ordering::SeqCst);
        self.view.waiters.wake_all();
    }

    pub fn is_draining(&self) -> bool {
        self.draining.load(Ordering::SeqCst)
    }
}
