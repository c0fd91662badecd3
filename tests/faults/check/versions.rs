//! What holds for every session document, whichever call it came from.

use std::collections::{HashMap, HashSet};

use super::{Promise, Verdict};
use crate::history::{Event, Fact, Session, Snapshot, Span};

pub fn check(history: &[Event], verdict: &mut Verdict) {
    let mut sessions: HashMap<Session, Vec<(Span, &Snapshot)>> = HashMap::new();
    for Event { span, fact } in history {
        if let Fact::Seen(seen) = fact {
            let listed =
                seen.roster.as_ref().map(|roster| roster.iter().collect::<HashSet<_>>().len() as u64);
            let fits =
                seen.player_count <= seen.slots && listed.is_none_or(|listed| listed == seen.player_count);
            verdict
                .require(Promise::ExactSeats, fits, *span, || format!("the seats do not add up in {seen:?}"));
            sessions.entry(seen.session).or_default().push((*span, seen));
        }
    }
    for sightings in sessions.values() {
        never_goes_back(sightings, verdict);
        never_forks(sightings, verdict);
    }
}

/// No call sees an older version than one that any caller had been sent before it began.
fn never_goes_back(by_start: &[(Span, &Snapshot)], verdict: &mut Verdict) {
    let mut by_end = by_start.to_vec();
    by_end.sort_by(|(a, _), (b, _)| a.end.total_cmp(&b.end));
    let (mut finished, mut newest) = (by_end.iter().peekable(), 0);
    for (span, seen) in by_start {
        while let Some((_, earlier)) = finished.next_if(|(earlier, _)| earlier.precedes(*span)) {
            newest = newest.max(earlier.version);
        }
        verdict.require(Promise::CurrentReads, seen.version >= newest, *span, || {
            format!("version {} of {} was served after version {newest}", seen.version, seen.session)
        });
    }
}

/// One version has one content. Two contents mean that one write replaced another unseen.
fn never_forks(sightings: &[(Span, &Snapshot)], verdict: &mut Verdict) {
    let mut versions: HashMap<u64, &Snapshot> = HashMap::new();
    for (span, seen) in sightings {
        let Some(first) = versions.insert(seen.version, seen) else { continue };
        let same = (first.player_count, first.attribute_count) == (seen.player_count, seen.attribute_count)
            && first.roster.as_ref().zip(seen.roster.as_ref()).is_none_or(|(first, seen)| first == seen);
        verdict.require(Promise::NoLostWrite, same, *span, || {
            format!("one version is both {first:?} and {seen:?}")
        });
    }
}
