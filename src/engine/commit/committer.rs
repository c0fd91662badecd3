//! This module holds the loop that runs and stores one batch after another.
//!
//! A batch is sent in one statement, so no lock is held while this node thinks. If another node got in first, the answer
//! brings what was missed, and the rules run again. Only a batch that keeps losing takes a turn, in which it can't lose.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rand::rngs::StdRng;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::fairness::Fairness;
use super::pending_write::PendingWrite;
use super::unconfirmed::UnconfirmedCommits;
use crate::domain::{ClockReadings, Draft, Fetched, Lease, Payer, RecordKey, Refusal};
use crate::engine::metrics;
use crate::engine::store::{self, Basis, Batch, CommitLog, Error, Outcome, Position};
use crate::engine::view::View;
use crate::engine::wall_clock::WallClock;

const BATCH_RULES: usize = 256;
/// A rule that has not begun after this long is refused, since its caller has probably given up.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// Past this the connection is dropped. That doesn't cancel a commit; its callers are told that it is in doubt.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(4);
/// Every commit moves the service clock, so an idle node makes an empty one this often.
const TICK: Duration = Duration::from_millis(250);
pub(super) const CONFLICTS_BEFORE_A_TURN: usize = 3;
/// A batch that needed a turn shows that nodes are fighting over a record, so the next batches take turns for this long.
const TAKING_TURNS_FOR: Duration = Duration::from_millis(100);

pub struct Committer<Log> {
    log: Log,
    view: Arc<View>,
    wall_clock: Arc<WallClock>,
    queue: mpsc::Receiver<Box<dyn PendingWrite>>,
    /// The writes that have been taken from the queue. The first `batch_size` of them are in the batch.
    writes: Vec<Box<dyn PendingWrite>>,
    batch_size: usize,
    /// This counts the writes to try one at a time, because Postgres rejected a batch that had them all.
    retry_singly: usize,
    fairness: Fairness,
    unconfirmed: UnconfirmedCommits,
    /// This says why Postgres takes no commit, if it has said.
    pub(super) obstacle: Arc<Mutex<Option<Refusal>>>,
    rng: StdRng,
    service_ms: i64,
    stored_at: Instant,
    taking_turns_until: Instant,
}

impl<Log: CommitLog> Committer<Log> {
    pub fn new(
        log: Log,
        view: Arc<View>,
        wall_clock: Arc<WallClock>,
        queue: mpsc::Receiver<Box<dyn PendingWrite>>,
    ) -> Self {
        Self {
            log,
            view,
            wall_clock,
            queue,
            writes: Vec::new(),
            batch_size: 0,
            retry_singly: 0,
            fairness: Fairness::default(),
            unconfirmed: UnconfirmedCommits::default(),
            obstacle: Arc::default(),
            rng: rand::make_rng(),
            service_ms: 0,
            stored_at: Instant::now(),
            taking_turns_until: Instant::now(),
        }
    }

    pub async fn run(mut self) {
        loop {
            self.commit_and_answer().await;
            if self.writes.is_empty() {
                let idle = TICK.saturating_sub(self.stored_at.elapsed());
                if timeout(idle, self.queue.recv_many(&mut self.writes, BATCH_RULES)).await == Ok(0) {
                    return;
                }
            }
        }
    }

    /// Commits one batch of the writes that wait, which may be none, and answers its callers.
    pub(super) async fn commit_and_answer(&mut self) {
        self.writes.retain(|write| write.waited() <= LONGEST_WAIT);
        self.fill_batch();
        let result = timeout(COMMIT_TIMEOUT, self.commit_batch()).await.map_err(Error::from).flatten();
        self.stored_at = Instant::now();
        self.retry_singly = self.retry_singly.saturating_sub(1);
        *self.obstacle.lock() = result.as_ref().err().and_then(Error::obstacle);
        let count = self.batch_size;
        self.fairness.remember(&self.writes[..count]);
        match result {
            Ok(()) if count == 0 => {}
            Ok(()) => {
                metrics::batch_committed(count);
                self.writes.drain(..count).for_each(PendingWrite::answer);
            }
            Err(error) => {
                self.log.disconnect();
                self.unconfirmed.forget();
                if error.is_rejection() && count > 1 {
                    self.retry_singly = count;
                } else if count > 0 {
                    tracing::warn!(%error, rules = count, "a commit failed");
                    let refusal = error.obstacle().unwrap_or_else(store::unavailable);
                    self.writes.drain(..count).for_each(|write| write.fail(refusal.clone()));
                }
            }
        }
    }

    /// Lets the writes that have come meanwhile share the batch.
    fn fill_batch(&mut self) {
        let room = BATCH_RULES.saturating_sub(self.writes.len());
        self.writes.extend(std::iter::from_fn(|| self.queue.try_recv().ok()).take(room));
        self.batch_size = if self.retry_singly > 0 { self.writes.len().min(1) } else { self.writes.len() };
    }

    /// Runs the batch's rules as often as it takes to store what they did.
    async fn commit_batch(&mut self) -> store::Result<()> {
        let (mut fetched, mut conflicts, mut has_turn) = (Fetched::default(), 0, false);
        // Nearly every `Idempotency-Key` is new, so the commit checks that, and no round trip is spent on it first.
        let mut assumes_absence = true;
        loop {
            let is_fighting = self.batch_size > 0 && Instant::now() < self.taking_turns_until;
            if !has_turn && (conflicts >= CONFLICTS_BEFORE_A_TURN || is_fighting) {
                has_turn = self.take_turn().await?;
                if !is_fighting {
                    self.taking_turns_until = Instant::now() + TAKING_TURNS_FOR;
                }
            }
            self.fill_batch();
            let batch = self.run_rules(&mut fetched, assumes_absence).await?;
            let asked_at = Instant::now();
            let verdict = self.log.commit(&batch).await?;
            let learnt = self.unconfirmed.extend(&self.view, &verdict.missed);
            match verdict.outcome {
                Outcome::Stored { head, service_ms, wall_clock } => {
                    // The batch stands even if what came before it can't be read. The follower reports that.
                    self.service_ms = service_ms;
                    self.wall_clock.correct(wall_clock, asked_at);
                    self.apply_to_view(batch, head);
                    return Ok(());
                }
                Outcome::Conflict { running } => {
                    metrics::commit_conflicted();
                    conflicts += 1;
                    fetched.running.extend(running);
                    self.unconfirmed.confirm(&self.view, verdict.durable_seq);
                }
                Outcome::Present => assumes_absence = false,
                // The turn would hold up every node for as long as this one takes to load.
                Outcome::BasisLost if has_turn => return Err(Error::FeedPositionLost),
                Outcome::BasisLost => {
                    self.unconfirmed.forget();
                    self.wait_for_view().await?;
                }
            }
            learnt?;
        }
    }

    /// Returns false if the view first had to catch up, so that no turn was taken.
    async fn take_turn(&mut self) -> store::Result<bool> {
        let from = self.unconfirmed.end(&self.view.read());
        let Some(missed) = self.log.take_turn(from).await? else {
            self.unconfirmed.forget();
            return self.wait_for_view().await.map(|()| false);
        };
        metrics::turn_taken();
        self.unconfirmed.extend(&self.view, &missed).map(|()| true)
    }

    fn wait_for_view(&self) -> impl Future<Output = store::Result<()>> + use<Log> {
        let view = self.view.clone();
        async move { view.barrier().await.map_err(|_| Error::FeedPositionLost) }
    }

    /// Runs the rules on the latest records that this node knows of, and fetches whatever else they ask for.
    async fn run_rules(&mut self, fetched: &mut Fetched, assumes_absence: bool) -> store::Result<Batch> {
        let mut basis = Basis { seen: Vec::new(), absent: Vec::new() };
        let mut missing: Vec<RecordKey> = self.writes[..self.batch_size]
            .iter()
            .filter_map(|write| write.likely_absent().cloned())
            .collect();
        let mut missing_leases: Vec<Lease> = Vec::new();
        if assumes_absence {
            basis.absent = std::mem::take(&mut missing);
        }
        fetched.cold = basis.absent.iter().map(|key| (key.clone(), None)).collect();
        loop {
            if !missing.is_empty() {
                // Any change to these records from this position on must count as a conflict.
                basis.seen.push(self.unconfirmed.end(&self.view.read()));
                let (found, position) = self.log.fetch(&missing).await?;
                basis.seen.push(position);
                fetched.cold.extend(missing.drain(..).map(|key| (key.clone(), found.find(&key).cloned())));
            }
            if !missing_leases.is_empty() {
                let found = self.log.lease_time_left(&missing_leases).await?;
                fetched.time_left.extend(
                    missing_leases.drain(..).map(|lease| (lease.clone(), found.get(&lease).copied())),
                );
            }

            let state = self.view.read();
            let position;
            (position, fetched.unconfirmed) = self.unconfirmed.laid_over(&state);
            let service_ms = self.service_ms + self.stored_at.elapsed().min(TICK).as_millis() as i64;
            let clocks = ClockReadings { wall: self.wall_clock.now(), service_ms };
            let mut draft = Draft::new(&state.records, fetched, clocks, &mut self.rng);
            self.batch_size = self.fairness.run_some(&mut self.writes, self.batch_size, &mut draft);
            let outcome = draft.finish();
            if outcome.missing.is_empty() && outcome.missing_leases.is_empty() {
                basis.seen.push(position);
                return Ok(Batch::new(outcome, basis, |key| fetched.latest(&state.records, key)));
            }
            missing.extend(outcome.missing);
            missing_leases.extend(outcome.missing_leases);
        }
    }

    /// Applies a batch that is durable, after the commits before it. If some of those are unknown, the follower will.
    fn apply_to_view(&mut self, batch: Batch, head: Position) {
        self.unconfirmed.confirm(&self.view, head.seq);
        let Some(commit) = batch.into_commit(head) else { return };
        // A guest's address is charged for the same bytes as the guest.
        let own_charges =
            commit.storage_charges.iter().filter(|(payer, _)| !matches!(payer, Payer::Address(_)));
        own_charges.for_each(|&(_, bytes)| metrics::storage_charged(bytes));
        self.view.apply(commit);
    }
}
