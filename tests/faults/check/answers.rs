//! The promises about answers: that they are prompt, and that a rolling restart costs none. A request that
//! is wholly excused does not count as a test.

use super::periods::{Excuses, Periods};
use super::{Promise, Verdict};
use crate::history::{Access, Event, Fact, Outcome, Route};
use crate::rig::NODES;

const ANSWER_WITHIN_SECS: f64 = 3.0;

/// A running node answers a read in time whatever else is wrong, and a write if it can reach Postgres.
pub fn check_promptness(history: &[Event], excuses: &Excuses, verdict: &mut Verdict) {
    let mut slowest = 0.0_f64;
    for node in 0..NODES {
        let cut_off = Periods::of(history, |fact| matches!(fact, Fact::NodeCutOff(n) if *n == node));
        let cannot_read = excuses.stopped[node].and(&excuses.starved).and(&excuses.waiting[node]);
        let cannot_write = cannot_read.and(&excuses.stalled).and(&cut_off);
        for &Event { span, ref fact } in history {
            let excused = match *fact {
                Fact::Attempt { route, .. } if route != Route::Node(node) => continue,
                Fact::Attempt { access: Access::Read, .. } => &cannot_read,
                Fact::Attempt { access: Access::Write, .. } => &cannot_write,
                _ => continue,
            };
            let secs = excused.secs_outside(span);
            if secs > 0.0 {
                slowest = slowest.max(secs);
                verdict.require(Promise::PromptAnswers, secs <= ANSWER_WITHIN_SECS, span, || {
                    format!("{fact:?} took {secs:.2} s")
                });
            }
        }
    }
    verdict
        .notes
        .push(format!("The slowest answer from a running node took {slowest:.2} s, less its excuses."));
}

pub fn check_restarts(history: &[Event], excuses: &Excuses, verdict: &mut Verdict) {
    let restarts = Periods::of(history, |fact| matches!(fact, Fact::RollingRestart));
    let (starved, mut excused) = (excuses.stalled.and(&excuses.any_waiting()), 0);
    for &Event { span, ref fact } in history {
        let Fact::Attempt { route: Route::Balancer, outcome, .. } = *fact else { continue };
        if !restarts.touching(span).iter().any(|restart| restart.start < span.start) {
            continue;
        }
        // Starvation can make a node give up on a request after a long wait, but never drop one.
        let gave_up = matches!(outcome, Outcome::Status(503) | Outcome::TimedOut) && span.secs() > 2.0;
        if gave_up && starved.secs_outside(span) < span.secs() / 2.0 {
            excused += 1;
        } else {
            verdict.require(Promise::SeamlessRestart, outcome.is_definite(), span, || format!("{fact:?}"));
        }
    }
    verdict.notes.push(format!("{excused} requests in rolling restarts were excused by starvation."));
}
