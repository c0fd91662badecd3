//! This module defines a rule in the committer's queue, with the way back to whoever waits for it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use crate::domain::{Draft, RecordKey, Refusal};
use crate::engine::budget::Meter;
use crate::engine::traces::WriteTrace;

/// A rule may be run more than once, so it is a `Fn`, and changes nothing but its draft.
pub type Rule<T> = Box<dyn Fn(&mut Draft) -> Result<T, Refusal> + Send>;

/// This runs once a rule's result is final, even if its caller has hung up. A write's side effects go here.
pub type AfterCommit<T> = Box<dyn FnOnce(&Result<T, Refusal>) + Send>;

pub struct Submission<T> {
    pub rule: Rule<T>,
    /// A cold record that the rule will read, and that almost never exists. Naming it saves a round trip.
    pub likely_absent: Option<RecordKey>,
    pub after_commit: Option<AfterCommit<T>>,
    /// An essential rule may use the part of the queue that is kept for jobs and heartbeats.
    pub is_essential: bool,
}

/// A queued rule, whatever it returns. Dropping one answers its caller with `unavailable`.
pub trait PendingWrite: Send {
    fn likely_absent(&self) -> Option<&RecordKey>;
    fn waited(&self) -> Duration;
    /// Returns who pays for the write, if anybody does.
    fn meter(&self) -> Option<&Meter>;
    /// Returns how long the rule's last run, and storing what it did, hold up the batch. It is zero if nobody pays.
    fn batch_time(&self) -> Duration;
    /// Runs the rule, and keeps its result in place of the last one.
    fn run(&mut self, draft: &mut Draft);
    /// Answers the caller with the result that was kept.
    fn answer(self: Box<Self>);
    /// Tells the caller that the batch may not have been stored.
    fn fail(self: Box<Self>, refusal: Refusal);
}

pub struct QueuedRule<T> {
    submission: Submission<T>,
    /// The request that submitted the rule pays for the time that it runs for.
    meter: Option<Meter>,
    batch_time: Duration,
    trace: Option<Box<WriteTrace>>,
    queued_at: Instant,
    result: Option<Result<T, Refusal>>,
    caller: oneshot::Sender<Result<T, Refusal>>,
}

impl<T> QueuedRule<T> {
    pub fn new(submission: Submission<T>, caller: oneshot::Sender<Result<T, Refusal>>) -> Self {
        Self {
            submission,
            meter: Meter::current(),
            batch_time: Duration::ZERO,
            trace: WriteTrace::begin(),
            queued_at: Instant::now(),
            result: None,
            caller,
        }
    }

    /// This is charged once, however often other nodes made the rule run again.
    fn charge_batch_time(&self) {
        self.meter.iter().for_each(|meter| meter.charge_stretch(self.batch_time));
    }
}

impl<T: Send> PendingWrite for QueuedRule<T> {
    fn likely_absent(&self) -> Option<&RecordKey> {
        self.submission.likely_absent.as_ref()
    }

    fn waited(&self) -> Duration {
        self.queued_at.elapsed()
    }

    fn meter(&self) -> Option<&Meter> {
        self.meter.as_ref()
    }

    fn batch_time(&self) -> Duration {
        self.batch_time
    }

    fn run(&mut self, draft: &mut Draft) {
        // A bug in one rule must not take the node's only committer with it.
        let run = |draft: &mut Draft| {
            catch_unwind(AssertUnwindSafe(|| draft.run(&self.submission.rule)))
                .unwrap_or_else(|_| Err(Refusal::bug()))
        };
        let mut run_metered = || {
            let Some(meter) = &self.meter else { return run(draft) };
            meter.check_overdraft()?;
            let (result, took) = meter.time(|| run(draft));
            self.batch_time = took + draft.time_to_store();
            result
        };
        self.result = Some(match &mut self.trace {
            Some(trace) => trace.time_rule(run_metered),
            None => run_metered(),
        });
    }

    fn answer(self: Box<Self>) {
        self.charge_batch_time();
        let Some(result) = self.result else { return };
        if let Some(after_commit) = self.submission.after_commit {
            after_commit(&result);
        }
        if let Some(trace) = self.trace {
            trace.end();
        }
        _ = self.caller.send(result);
    }

    fn fail(self: Box<Self>, refusal: Refusal) {
        self.charge_batch_time();
        _ = self.caller.send(Err(refusal));
    }
}
