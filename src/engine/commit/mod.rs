//! This is the one write path. Rules queue here, run in batches on the view, and are stored together.

mod committer;
mod fairness;
mod pending_write;
#[cfg(test)]
mod tests;
mod unconfirmed;

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use self::committer::Committer;
pub use self::pending_write::Submission;
use self::pending_write::{PendingWrite, QueuedRule};
use crate::domain::{Draft, ErrorCode, Refusal};
use crate::engine::store::{self, CommitLog};
use crate::engine::view::View;
use crate::engine::wall_clock::WallClock;

/// How many rules may wait. Past that the node is overloaded, and says so at once.
const QUEUE_LENGTH: usize = 8_192;
/// This much of the queue is only for essential rules, so that other writes can't keep a lease from being renewed or ended.
const KEPT_FOR_ESSENTIAL_RULES: usize = 2_048;

/// A handle through which rules are sent to this node's committer.
pub struct Commits {
    queue: mpsc::Sender<Box<dyn PendingWrite>>,
    view: Arc<View>,
    obstacle: Arc<Mutex<Option<Refusal>>>,
}

impl Commits {
    /// Returns the handle, and the committer, which must be run.
    pub fn new<Log: CommitLog>(
        log: Log,
        view: Arc<View>,
        wall_clock: Arc<WallClock>,
    ) -> (Self, Committer<Log>) {
        let (queue, receiver) = mpsc::channel(QUEUE_LENGTH);
        let committer = Committer::new(log, view.clone(), wall_clock, receiver);
        (Self { queue, view, obstacle: committer.obstacle.clone() }, committer)
    }

    /// Refuses, with the cause, while Postgres answers this node but takes none of its commits.
    pub fn check_writable(&self) -> Result<(), Refusal> {
        self.obstacle.lock().clone().map_or(Ok(()), Err)
    }

    /// Runs a rule, perhaps more than once, and returns what it last said once that is durable.
    ///
    /// This needs no barrier. Postgres confirms that what the rule read is current, even if it refused or
    /// changed nothing.
    pub async fn run<T: Send + 'static>(
        &self,
        rule: impl Fn(&mut Draft) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.submit(Submission {
            rule: Box::new(rule),
            likely_absent: None,
            after_commit: None,
            is_essential: true,
        })
        .await
    }

    /// Does what [`Self::run`] does, for a caller's rule.
    pub async fn submit<T: Send + 'static>(&self, submission: Submission<T>) -> Result<T, Refusal> {
        let (sender, receiver) = oneshot::channel();
        let has_room = submission.is_essential || self.queue.capacity() > KEPT_FOR_ESSENTIAL_RULES;
        if !has_room || self.queue.try_send(Box::new(QueuedRule::new(submission, sender))).is_err() {
            return Err(ErrorCode::Unavailable
                .because("this node has more writes waiting than it can take; try again shortly"));
        }
        tokio::select! {
            biased;
            answer = receiver => answer.unwrap_or_else(|_| Err(store::unavailable())),
            // The committer waits longer for Postgres than a caller should.
            () = self.view.lost() => Err(store::unavailable()),
        }
    }
}
