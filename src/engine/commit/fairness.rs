//! This module decides which of the waiting writes share a batch, so that no caller makes it long for all the others.

use std::time::{Duration, Instant};

use super::pending_write::PendingWrite;
use crate::domain::Draft;
use crate::engine::budget::{FAIR_STRETCH, Meter};

/// A batch takes no more rules once they have run for this long, since the view can't change meanwhile.
const BATCH_TIME: Duration = Duration::from_millis(5);
/// A batch of few rules may run longer. When the machine is busy, small batches would only make it busier.
const FEW_RULES: (usize, Duration) = (64, Duration::from_millis(200));
/// An untrusted caller's write that holds up its batch for longer than this is their last in that batch. They sit out the
/// next one too, if anybody else is waiting, so that nobody waits for two of their costly writes.
const COSTLY_WRITE: Duration = Duration::from_micros(250);
/// A write that has waited this long is put off no more, so a fleet that shuts down at once has no destroy time out.
pub(super) const LONGEST_PUT_OFF: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Fairness {
    /// The callers who had a costly write in the last batch.
    sitting_out: Vec<Meter>,
}

impl Fairness {
    /// Runs some of the first `most` writes, and returns how many. Those are then the first, and the rest wait.
    pub fn run_some(
        &self,
        writes: &mut [Box<dyn PendingWrite>],
        mut most: usize,
        draft: &mut Draft,
    ) -> usize {
        let others_wait = writes[..most].iter().any(|write| !is_from_any(&**write, &self.sitting_out));
        let mut put_off = if others_wait { self.sitting_out.clone() } else { Vec::new() };
        // A stall is charged when its batch ends. Until then nothing would refuse the same caller's next one.
        let mut have_stalled = Vec::new();
        let (began, mut count) = (Instant::now(), 0);
        while count < most {
            let write = &mut *writes[count];
            let awaits_charge =
                is_from_any(write, &have_stalled) && !write.meter().is_some_and(Meter::is_essential);
            if awaits_charge || (is_from_any(write, &put_off) && write.waited() < LONGEST_PUT_OFF) {
                writes[count..].rotate_left(1);
                most -= 1;
                continue;
            }
            write.run(draft);
            put_off.extend(payer_if_longer(write, COSTLY_WRITE));
            have_stalled.extend(payer_if_longer(write, FAIR_STRETCH));
            count += 1;
            if began.elapsed() > if count <= FEW_RULES.0 { FEW_RULES.1 } else { BATCH_TIME } {
                break;
            }
        }
        count
    }

    pub fn remember(&mut self, batch: &[Box<dyn PendingWrite>]) {
        self.sitting_out = batch.iter().filter_map(|write| payer_if_longer(&**write, COSTLY_WRITE)).collect();
    }
}

fn is_from_any(write: &dyn PendingWrite, callers: &[Meter]) -> bool {
    write.meter().is_some_and(|meter| callers.iter().any(|caller| caller.has_same_caller_as(meter)))
}

fn payer_if_longer(write: &dyn PendingWrite, than: Duration) -> Option<Meter> {
    write.meter().filter(|_| write.batch_time() > than).cloned()
}
