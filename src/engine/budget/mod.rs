//! This module keeps one untrusted caller from hurting the rest, by charging each call for what it costs.
//!
//! Each payer has an [`Account`]. `docs/limits.md` describes the budgets that are in it.

mod account;
mod bucket;
mod meter;
mod stopwatch;

use std::sync::Arc;

use dashmap::DashMap;

pub use self::account::{Account, Budget, Held, Resource, over_budget};
pub use self::meter::{FAIR_STRETCH, Meter, run_blocking};
use crate::domain::Payer;

pub struct Budgets {
    accounts: DashMap<Payer, Arc<Account>, foldhash::fast::RandomState>,
    /// This is `--rate-limit`. With 0 nothing is charged, and only what payers hold is limited.
    requests_per_second: u32,
}

impl Budgets {
    pub fn new(requests_per_second: u32) -> Self {
        Self { accounts: DashMap::default(), requests_per_second }
    }

    pub fn are_charged(&self) -> bool {
        self.requests_per_second > 0
    }

    pub fn account(&self, payer: Payer) -> Arc<Account> {
        if let Some(account) = self.accounts.get(&payer) {
            return account.clone();
        }
        let open = || Arc::new(Account::new(payer.clone(), self.requests_per_second));
        self.accounts.entry(payer.clone()).or_insert_with(open).clone()
    }

    /// Charges for what a commit wrote, whichever node made it.
    pub fn charge_storage(&self, charges: Vec<(Payer, u64)>) {
        if self.are_charged() {
            for (payer, bytes) in charges {
                self.account(payer).charge(Budget::Storage, bytes);
            }
        }
    }

    /// Drops the accounts that owe nothing, and that no request is using.
    pub fn forget_idle_payers(&self) {
        self.accounts.retain(|_, account| Arc::strong_count(account) > 1 || !account.is_at_rest());
    }
}
