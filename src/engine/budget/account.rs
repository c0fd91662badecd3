//! This module keeps what one payer has spent and holds on this node.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::Semaphore;

use super::bucket::{Bucket, Rate};
use crate::domain::{ErrorCode, Payer, Refusal, limits};

/// One payer has at most 0.4 of a core, and never for long at a time.
const PACE: Rate = Rate { per_second: 400_000, burst: 1_000 };

/// These are spent, and come back at a steady rate.
#[derive(Clone, Copy)]
pub enum Budget {
    Requests,
    /// This is counted in microseconds of the node's processor and of Postgres's time.
    Work,
    /// This is counted in the microseconds for which long pieces of work kept every other caller waiting.
    Stalls,
    /// Work that comes faster than this is spread out, and not refused, so that others' calls fit in between.
    Pace,
    /// This is counted in bytes written to the database, through any node.
    Storage,
    GuestSignIns,
    /// Heartbeats, leaves, destroys and cancels are slowed past this, and not refused.
    EssentialCalls,
}

/// These are held for a time, and then given back.
#[derive(Clone, Copy)]
pub enum Resource {
    /// This is counted in bytes of large bodies that are being read, and of large replies that have yet to be.
    Memory,
    HeldPolls,
    WaitingEssentialCalls,
}

pub struct Account {
    pub payer: Payer,
    requests_per_second: u64,
    buckets: [Bucket; 7],
    held: [AtomicU64; 3],
    /// A call is charged after it has run, so only a few of a payer's may run at once.
    pub turns: Arc<Semaphore>,
}

/// An amount of a [`Resource`], which is given back when this is dropped.
pub struct Held {
    account: Arc<Account>,
    resource: Resource,
    amount: u64,
}

impl Account {
    pub fn new(payer: Payer, requests_per_second: u32) -> Self {
        let turns = if matches!(payer, Payer::Player(_)) { 2 } else { 16 };
        Self {
            payer,
            requests_per_second: requests_per_second.into(),
            buckets: Default::default(),
            held: Default::default(),
            turns: Arc::new(Semaphore::new(turns)),
        }
    }

    pub fn charge(&self, budget: Budget, amount: u64) {
        self.buckets[budget as usize].charge(self.rate(budget), amount);
    }

    /// Returns how long the payer must wait before they may spend from a budget again.
    pub fn wait_for(&self, budget: Budget) -> Duration {
        self.buckets[budget as usize].wait_for(self.rate(budget), 1)
    }

    /// Returns whether the payer owes more than `amount` to a budget.
    pub fn owes_more_than(&self, budget: Budget, amount: u64) -> bool {
        let Rate { per_second, burst } = self.rate(budget);
        !self.buckets[budget as usize].wait_for(Rate { per_second, burst: burst + amount }, 0).is_zero()
    }

    /// Refuses a payer who has nothing left in a budget, and says when they will have.
    pub fn check(&self, budget: Budget) -> Result<(), Refusal> {
        let wait = self.wait_for(budget);
        if wait.is_zero() {
            return Ok(());
        }
        let (name, problem) = match budget {
            Budget::Requests | Budget::EssentialCalls => {
                ("requests", "sent more requests a second than --rate-limit allows")
            }
            Budget::Work | Budget::Pace => {
                ("work", "used up the work budget, with calls that took too long to answer")
            }
            Budget::Stalls => {
                ("stalls", "kept other callers waiting, with calls that were too large; send smaller ones")
            }
            Budget::Storage => {
                ("storage", "used up the storage budget, with writes that were too large or too many")
            }
            Budget::GuestSignIns => ("sign_ins", "signed in too many guests"),
        };
        Err(over_budget(name, &format!("{} {problem}", self.who_has()), wait))
    }

    /// Takes some of a resource, unless the payer would then hold more than they may.
    pub fn hold(self: &Arc<Self>, resource: Resource, amount: u64) -> Result<Held, Refusal> {
        let held = self.hold_regardless(resource, amount);
        let (most, name, what) = match resource {
            Resource::Memory => {
                (limits::IN_FLIGHT_BYTES, "memory", "bytes of requests and unread replies in flight")
            }
            Resource::HeldPolls => (limits::HELD_POLLS, "held_polls", "requests waiting"),
            Resource::WaitingEssentialCalls => {
                (limits::ESSENTIAL_CALL_BURST, "requests", "calls waiting for their turn")
            }
        };
        let most = most * self.share();
        if self.held[resource as usize].load(Ordering::Relaxed) <= most {
            return Ok(held);
        }
        let problem = format!("{} as many {what} as may be, {most}; let some finish", self.who_has());
        Err(over_budget(name, &problem, Duration::ZERO))
    }

    /// Takes some of a resource for something that can no longer be refused.
    pub fn hold_regardless(self: &Arc<Self>, resource: Resource, amount: u64) -> Held {
        self.held[resource as usize].fetch_add(amount, Ordering::Relaxed);
        Held { account: self.clone(), resource, amount }
    }

    /// Returns whether a new account would be just the same, so that this one can be forgotten.
    pub fn is_at_rest(&self) -> bool {
        self.buckets.iter().all(Bucket::is_full)
    }

    fn rate(&self, budget: Budget) -> Rate {
        let rate = |per_second, burst| Rate { per_second, burst };
        let players = if matches!(self.payer, Payer::Key(_)) { 1 } else { self.share() };
        match budget {
            Budget::Requests => rate(self.requests_per_second, 4 * self.requests_per_second).times(players),
            Budget::Stalls => {
                rate(limits::STALL_MICROS_PER_SECOND, limits::STALL_BURST_MICROS).times(players)
            }
            Budget::Pace => PACE.times(players),
            Budget::Work => {
                rate(limits::WORK_MICROS_PER_SECOND, limits::WORK_BURST_MICROS).times(self.share())
            }
            Budget::Storage => {
                rate(limits::STORAGE_BYTES_PER_SECOND, limits::STORAGE_BURST_BYTES).times(self.share())
            }
            Budget::GuestSignIns => rate(limits::GUEST_SIGN_INS_PER_SECOND, limits::GUEST_SIGN_IN_BURST),
            Budget::EssentialCalls => {
                rate(limits::ESSENTIAL_CALLS_PER_SECOND, limits::ESSENTIAL_CALL_BURST).times(self.share())
            }
        }
    }

    /// A community key stands for many servers, and an address for many guests.
    fn share(&self) -> u64 {
        match self.payer {
            Payer::Player(_) => 1,
            Payer::Key(_) => limits::KEY_SHARE,
            Payer::Address(_) => limits::ADDRESS_SHARE,
        }
    }

    fn who_has(&self) -> &'static str {
        if matches!(self.payer, Payer::Address(_)) { "your network has" } else { "you have" }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.account.held[self.resource as usize].fetch_sub(self.amount, Ordering::Relaxed);
    }
}

/// Makes a 429 that names the budget, and says how long to wait.
pub fn over_budget(budget: &str, problem: &str, wait: Duration) -> Refusal {
    let secs = wait.as_secs_f64().ceil().max(1.0) as u32;
    ErrorCode::RateLimited
        .because(format!("{problem}; wait {secs} s"))
        .detail("budget", budget)
        .retry_after(secs)
}
