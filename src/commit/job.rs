//! A rule in the queue, with the way back to whoever waits for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use crate::domain::{Draft, Key, Refusal};

/// A rule that has not begun by then is refused, rather than run for a caller who has given up.
const PATIENCE: Duration = Duration::from_secs(3);

/// A [`Pending`] of any type. Dropping one answers its caller with `unavailable`.
pub trait Job: Send {
    fn needs(&self) -> Option<&Key>;
    fn is_overdue(&self) -> bool;
    /// Runs the rule, and keeps its result in place of the last one.
    fn run(&mut self, draft: &mut Draft);
    /// Answers with the result that was kept.
    fn answer(self: Box<Self>);
}

pub struct Pending<T, R> {
    rule: R,
    needs: Option<Key>,
    queued_at: Instant,
    result: Option<Result<T, Refusal>>,
    caller: oneshot::Sender<Result<T, Refusal>>,
}

impl<T, R> Pending<T, R> {
    pub fn new(rule: R, needs: Option<Key>, caller: oneshot::Sender<Result<T, Refusal>>) -> Self {
        Self { rule, needs, queued_at: Instant::now(), result: None, caller }
    }
}

impl<T: Send, R: FnMut(&mut Draft) -> Result<T, Refusal> + Send> Job for Pending<T, R> {
    fn needs(&self) -> Option<&Key> {
        self.needs.as_ref()
    }

    fn is_overdue(&self) -> bool {
        self.queued_at.elapsed() > PATIENCE
    }

    fn run(&mut self, draft: &mut Draft) {
        // A bug in one rule must not take the node's only committer with it.
        let result = catch_unwind(AssertUnwindSafe(|| draft.run(&mut self.rule)));
        self.result = Some(result.unwrap_or_else(|_| Err(Refusal::bug())));
    }

    fn answer(self: Box<Self>) {
        if let Some(result) = self.result {
            _ = self.caller.send(result);
        }
    }
}
