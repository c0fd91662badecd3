//! The bound on one search's work. It counts steps and not time, so a busy node refuses no more than an idle one.

use std::cell::Cell;

use crate::domain::{Code, Refusal, limits};

/// The steps taken so far. They are weighted so that one takes about a nanosecond.
#[derive(Default)]
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn spend(&self, steps: usize) {
        self.0.set(self.0.get() + steps);
    }

    /// Spends `steps`, unless the budget is gone already. A loop can then run out cheaply, and check at its end.
    pub fn affords(&self, steps: impl FnOnce() -> usize) -> bool {
        let affords = !self.is_spent();
        if affords {
            self.spend(steps());
        }
        affords
    }

    pub fn spent(&self) -> usize {
        self.0.get()
    }

    fn is_spent(&self) -> bool {
        self.0.get() > limits::SEARCH_STEPS
    }

    pub fn check(&self) -> Result<(), Refusal> {
        if self.is_spent() {
            return Err(Code::LimitReached.because(format!(
                "this search needs more than the {} steps of work that one search may take; narrow it with \
                 = or in, or use fewer contains comparisons, sort keys and facets",
                limits::SEARCH_STEPS
            )));
        }
        Ok(())
    }
}
