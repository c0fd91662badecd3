//! This module lets a call in, makes it wait or refuses it, by what its payers have left in their budgets.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedSemaphorePermit;

use super::Result;
use crate::domain::{Caller, Payer};
use crate::engine::budget::{Account, Budget, Budgets, Meter, Resource};

/// A write that is this close to being within the rate waits instead of being refused. A host that registers a
/// crowd one player after another is then only slowed.
const LONGEST_WAIT_OF_A_WRITE: Duration = Duration::from_millis(50);
/// While a payer has used up their work, each of their essential calls counts as this many.
const ESSENTIAL_CALL_SURCHARGE: u64 = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum CallKind {
    Read,
    Write,
    /// A heartbeat, a leave, a destroy or a cancel. Refusing one would cost others a seat, or the caller a session.
    Essential,
}

/// A call that has been let in. It has no meter if its caller is trusted, or if nothing is charged.
#[derive(Default)]
pub struct Admission {
    meter: Option<Meter>,
    turns: Vec<OwnedSemaphorePermit>,
    pub is_essential: bool,
}

impl Admission {
    pub async fn of(budgets: &Budgets, caller: &Caller, kind: CallKind) -> Result<Self> {
        let mut admission = Self { is_essential: kind == CallKind::Essential, ..Self::default() };
        if budgets.are_charged() && !caller.is_trusted() {
            let accounts = caller.payers().map(|payer| budgets.account(payer)).collect();
            admission.meter = Some(Meter::start_charging(accounts, admission.is_essential));
            // This is boxed so that a long poll does not carry the room for it while it waits.
            Box::pin(admission.wait_for_turn(kind)).await?;
        }
        Ok(admission)
    }

    async fn wait_for_turn(&mut self, kind: CallKind) -> Result<()> {
        if kind == CallKind::Essential {
            return self.slow_down_if_too_frequent().await;
        }
        let mut wait = Duration::ZERO;
        for account in self.accounts() {
            wait = wait.max(account.wait_for(Budget::Requests));
            if kind == CallKind::Read || wait > LONGEST_WAIT_OF_A_WRITE {
                account.check(Budget::Requests)?;
            }
        }
        self.check_work()?;
        self.charge(Budget::Requests, 1);
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        let mut turns = Vec::new();
        for account in self.accounts() {
            turns.extend(account.turns.clone().acquire_owned().await.ok());
        }
        self.turns = turns;
        Meter::keep_pace().await;
        // The calls that went first may have used up what was left.
        self.check_work()
    }

    /// Only the caller's own account sets the pace, so that no guest can delay a neighbour's heartbeat by much.
    async fn slow_down_if_too_frequent(&self) -> Result<()> {
        let Some(own) = self.accounts().first() else { return Ok(()) };
        let wait = own.wait_for(Budget::EssentialCalls);
        let _waiting = own.hold(Resource::WaitingEssentialCalls, u64::from(!wait.is_zero()))?;
        let cost = if self.check_work().is_ok() { 1 } else { ESSENTIAL_CALL_SURCHARGE };
        own.charge(Budget::EssentialCalls, cost);
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        Ok(())
    }

    /// Refuses a payer who has taken too much of the node's time, in all or at a stretch.
    pub fn check_work(&self) -> Result<()> {
        self.check(Budget::Work).and_then(|()| self.check(Budget::Stalls))
    }

    pub fn check(&self, budget: Budget) -> Result<()> {
        self.accounts().iter().try_for_each(|account| account.check(budget))
    }

    pub fn charge(&self, budget: Budget, amount: u64) {
        self.accounts().iter().for_each(|account| account.charge(budget, amount));
    }

    pub fn payers(&self) -> Vec<Payer> {
        self.accounts().iter().map(|account| account.payer.clone()).collect()
    }

    fn accounts(&self) -> &[Arc<Account>] {
        self.meter.as_ref().map_or(&[], Meter::accounts)
    }

    /// Lets the payers' other calls run, while this one only waits.
    pub fn give_up_turn(&mut self) {
        self.turns = Vec::new();
    }
}
