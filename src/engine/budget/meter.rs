//! This module measures the work that a request causes, wherever that is done, and charges it to its payers.
//!
//! The meter belongs to the request's task, so a handler is measured without knowing of it.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::ready;
use std::time::Duration;

use tokio::time::{Sleep, sleep};

use super::account::{Account, Budget};
use super::stopwatch::Stopwatch;
use crate::domain::{Refusal, limits};
use crate::engine::metrics;

/// Work that runs for longer than this without a break keeps other callers waiting. The rest of it is a stall.
pub const FAIR_STRETCH: Duration = Duration::from_millis(2);
/// No call stalls the node for longer than this by itself. A longer stall shows that the machine paused.
const LONGEST_CHARGED_STALL: Duration = Duration::from_micros(limits::STALL_BURST_MICROS);
/// A call that has been let in goes on while its payers owe no more than this, so its own first steps never stop it.
const STALL_OVERDRAFT_MICROS: u64 = 30_000;
/// A query that takes longer than this is more likely to show a slow database than a costly call.
const LONGEST_CHARGED_QUERY: Duration = Duration::from_millis(500);

tokio::task_local! {
    /// This is empty until the request's caller is known, and stays so if the caller is not charged.
    static METER: OnceLock<Meter>;
}

thread_local! {
    /// This runs while a request that is charged has this thread. Other requests never read a clock.
    static STOPWATCH: Cell<Option<Stopwatch>> = const { Cell::new(None) };
}

#[derive(Clone)]
pub struct Meter {
    /// The accounts of the request's payers. The caller's own is the first.
    accounts: Arc<[Arc<Account>]>,
    /// An essential call is charged like any other, but the meter neither slows nor stops it.
    is_essential: bool,
}

impl Meter {
    /// Runs a request at its payers' pace, and charges the time that it spends on the processor.
    pub fn measure<F: Future>(mut request: Pin<Box<F>>) -> impl Future<Output = F::Output> {
        let mut pause: Option<Pin<Box<Sleep>>> = None;
        let timed = poll_fn(move |context| {
            while let Some(wait) = Self::with_current(Self::pause_needed) {
                if let Some(pause) = &mut pause {
                    ready!(pause.as_mut().poll(context));
                }
                pause = wait.map(|wait| Box::pin(sleep(wait)));
                if pause.is_none() {
                    STOPWATCH.set(Some(Stopwatch::start()));
                    break;
                }
            }
            let poll = request.as_mut().poll(context);
            if let Some(took) = STOPWATCH.take().map(Stopwatch::stop) {
                Self::with_current(|meter| {
                    meter.charge_work(took);
                    meter.charge_stretch(took);
                });
            }
            poll
        });
        METER.scope(OnceLock::new(), timed)
    }

    /// Returns the meter of the request that is running, if one is and anybody pays for it.
    pub fn current() -> Option<Self> {
        Self::with_current(Self::clone)
    }

    /// Says who pays for the request that is running, from now on, and returns its meter.
    pub fn start_charging(accounts: Arc<[Arc<Account>]>, is_essential: bool) -> Self {
        let started = Self { accounts, is_essential };
        _ = METER.try_with(|meter| meter.set(started.clone()));
        STOPWATCH.set(Some(Stopwatch::start()));
        started
    }

    pub fn accounts(&self) -> &[Arc<Account>] {
        &self.accounts
    }

    pub fn is_essential(&self) -> bool {
        self.is_essential
    }

    /// Waits until the running request may go on. [`Self::measure`] sees to that after every other wait.
    pub async fn keep_pace() {
        if Self::with_current(Self::pause_needed).flatten().is_some() {
            tokio::task::yield_now().await;
        }
    }

    /// Refuses to go on with a call whose payers have stalled the node since it was let in. Without this, calls that were
    /// let in together could each stall it in turn.
    pub fn check_overdraft(&self) -> Result<(), Refusal> {
        let is_overdrawn =
            |account: &&Arc<Account>| account.owes_more_than(Budget::Stalls, STALL_OVERDRAFT_MICROS);
        let overdrawn = self.accounts.iter().find(is_overdrawn).filter(|_| !self.is_essential);
        overdrawn.map_or(Ok(()), |account| account.check(Budget::Stalls))
    }

    pub fn has_same_caller_as(&self, other: &Self) -> bool {
        self.accounts.first().map(Arc::as_ptr) == other.accounts.first().map(Arc::as_ptr)
    }

    /// Runs some work away from the request's task, charges for it, and says how long it took.
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> (T, Duration) {
        let stopwatch = Stopwatch::start();
        let (result, took) = (work(), stopwatch.stop());
        self.charge_work(took);
        (result, took)
    }

    /// Charges for having had to itself, without a break, something that other callers need too.
    pub fn charge_stretch(&self, took: Duration) {
        self.charge(Budget::Pace, took.min(FAIR_STRETCH));
        if took > FAIR_STRETCH {
            self.charge(Budget::Stalls, (took - FAIR_STRETCH).min(LONGEST_CHARGED_STALL));
        }
    }

    /// Charges the request that is running, if one is, for a query that Postgres has answered.
    pub fn charge_query(took: Duration) {
        Self::with_current(|meter| meter.charge_work(took.min(LONGEST_CHARGED_QUERY)));
    }

    fn with_current<T>(action: impl FnOnce(&Self) -> T) -> Option<T> {
        METER.try_with(|meter| meter.get().map(action)).ok().flatten()
    }

    fn pause_needed(&self) -> Option<Duration> {
        let waits = self.accounts.iter().map(|account| account.wait_for(Budget::Pace));
        waits.max().filter(|wait| !wait.is_zero() && !self.is_essential)
    }

    fn charge_work(&self, took: Duration) {
        let took = took + Duration::from_micros(1);
        metrics::work_charged(took.as_micros() as u64);
        self.charge(Budget::Work, took);
    }

    fn charge(&self, budget: Budget, time: Duration) {
        self.accounts.iter().for_each(|account| account.charge(budget, time.as_micros() as u64));
    }
}

/// Runs long work on a thread of its own, where it keeps no other request waiting, and charges for it.
pub async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Refusal> {
    let meter = Meter::current();
    let run = move || match meter {
        Some(meter) => meter.time(work).0,
        None => work(),
    };
    tokio::task::spawn_blocking(run).await.map_err(|_| Refusal::bug())
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::domain::Payer;

    #[tokio::test]
    async fn a_caller_who_is_ahead_of_the_pace_waits_unless_the_call_is_essential() {
        for (micros_ahead, is_essential, goes_on) in
            [(0, false, true), (60_000_000, false, false), (60_000_000, true, true)]
        {
            let account = Arc::new(Account::new(Payer::Player("ada".parse().unwrap()), 50));
            account.charge(Budget::Pace, micros_ahead);
            let mut request = Box::pin(Meter::measure(Box::pin(async {
                Meter::start_charging(Arc::new([account]), is_essential);
                Meter::keep_pace().await;
            })));

            assert_eq!((0..10).any(|_| request.as_mut().now_or_never().is_some()), goes_on);
        }
    }
}
