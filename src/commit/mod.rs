//! The one write path. Rules queue here, run in batches on the view, and are stored together.

mod committer;
mod job;

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use self::committer::Committer;
use self::job::{Job, Pending};
use crate::domain::{Code, Draft, Key, Refusal};
use crate::store::{self, Line};
use crate::view::View;

/// How many rules may wait. Past that the node is overloaded, and says so at once.
const QUEUE_LENGTH: usize = 8_192;

/// The way to this node's committer.
pub struct Commits {
    queue: mpsc::Sender<Box<dyn Job>>,
    view: Arc<View>,
}

impl Commits {
    /// Returns the handle, and the committer's loop, which must be spawned.
    pub fn new(view: Arc<View>, line: Line) -> (Self, impl Future<Output = ()>) {
        let (queue, receiver) = mpsc::channel(QUEUE_LENGTH);
        (Self { queue, view: view.clone() }, Committer::new(view, line).run(receiver))
    }

    /// Runs a rule, perhaps more than once, and returns what it last said once that is durable.
    ///
    /// This needs no barrier. Postgres confirms that what the rule read is current, even if it refused or
    /// changed nothing.
    pub async fn run<T: Send + 'static>(
        &self,
        rule: impl FnMut(&mut Draft) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.run_with(None, rule).await
    }

    /// As [`Self::run`], for a rule that is known to need a cold record.
    pub async fn run_with<T: Send + 'static>(
        &self,
        needs: Option<Key>,
        rule: impl FnMut(&mut Draft) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (sender, receiver) = oneshot::channel();
        if self.queue.try_send(Box::new(Pending::new(rule, needs, sender))).is_err() {
            return Err(Code::Unavailable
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
