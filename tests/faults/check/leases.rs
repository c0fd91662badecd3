//! A lease ends neither early nor late, counting only the time in which Muster was in service.

use super::periods::{Excuses, Periods};
use super::{Promise, Verdict};
use crate::history::{Access, Event, Fact, Lease, Span};

const EXPIRE_WITHIN_SECS: f64 = 2.0;
const SLOW_WRITE_SECS: f64 = 0.75;
/// How much of an outage may count against a lease.
const OUTAGE_COUNTED_SECS: f64 = 0.5;
/// How long leases may rest after one.
pub const REST_SECS: f64 = 5.0;

pub fn check_none_early(history: &[Event], verdict: &mut Verdict) {
    let outages = Periods::of(history, |fact| matches!(fact, Fact::SureOutage));
    let uncounted = outages.map(|outage| Span { start: outage.start + OUTAGE_COUNTED_SECS, ..outage });
    let mut through_outages = 0;
    for (_, lease @ Lease { secs, session, .. }) in leases(history) {
        let Some(over_by) = lease.over_by else { continue };
        let life = Span { start: lease.renewed.start, end: over_by };
        let counted = uncounted.secs_outside(life);
        through_outages += usize::from(!uncounted.touching(life).is_empty());
        verdict.require(Promise::NoWrongfulExpiry, counted >= *secs, life, || {
            format!("a lease of {secs} s in {session} ended after {counted:.2} s of service")
        });
    }
    verdict.notes.push(format!("{through_outages} leases ran through an outage."));
}

pub fn check_none_late(history: &[Event], excuses: &Excuses, verdict: &mut Verdict) {
    let resting = excuses.stalled.map(|stall| Span { end: stall.end + REST_SECS, ..stall });
    // An expiry is a write like any other, so a shortage of CPU excuses it only while others are slow too.
    let slow_writes = history.iter().filter(|Event { span, fact }| {
        matches!(fact, Fact::Attempt { access: Access::Write, .. }) && span.secs() > SLOW_WRITE_SECS
    });
    let slow_writes = Periods::new(slow_writes.map(|event| event.span));
    let unable = resting.and(&excuses.any_waiting().within(&slow_writes));
    let trouble = Periods::of(history, |fact| matches!(fact, Fact::NodeStopped(_) | Fact::NodeCutOff(_)));
    let mut latest = 0.0_f64;
    for (span, lease @ Lease { secs, session, renewed, .. }) in leases(history) {
        // A heartbeat that got no answer may arrive when the node that has it recovers.
        let recovery =
            trouble.touching(Span { end: renewed.end, ..span }).last().filter(|_| lease.unanswered);
        let silent_from = recovery.map_or(renewed.end, |fault| fault.end.max(renewed.end));
        let overtime = Span { start: resting.deadline(silent_from, *secs), end: lease.running_at };
        // One that ended while it still had an excuse tests nothing.
        if overtime.secs() > 0.0 || lease.over_by.is_some_and(|over_by| over_by > overtime.start) {
            let late = if overtime.secs() > 0.0 { unable.secs_outside(overtime) } else { 0.0 };
            latest = latest.max(if overtime.secs() > 0.0 { resting.secs_outside(overtime) } else { 0.0 });
            verdict.require(Promise::PromptExpiry, late <= EXPIRE_WITHIN_SECS, overtime, || {
                format!("a lease of {secs} s in {session} still ran {late:.2} s after its end")
            });
        }
    }
    verdict.notes.push(format!("The latest that a lease was seen running was {latest:.2} s after its end."));
}

fn leases(history: &[Event]) -> impl Iterator<Item = (Span, &Lease)> {
    history.iter().filter_map(|event| match &event.fact {
        Fact::Leased(lease) => Some((event.span, lease)),
        _ => None,
    })
}
