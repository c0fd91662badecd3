//! Holds the arena's lists, rosters, searches and refusals against the calls that were acknowledged.

use std::collections::HashMap;

use super::places::Places;
use super::{Promise, Verdict};
use crate::history::{Event, Fact, Player, Session, Snapshot, Span};
use crate::workload::ARENA_SLOTS;

struct Arena {
    places: Places,
    opened: HashMap<Session, Span>,
}

pub fn check(history: &[Event], verdict: &mut Verdict) {
    let opened = history.iter().filter_map(|event| match event.fact {
        Fact::Opened(session) => Some((session, event.span)),
        _ => None,
    });
    let arena = Arena { places: Places::new(history), opened: opened.collect() };
    let mut standing: Vec<Session> = Vec::new();
    for &Event { span, ref fact } in history {
        match *fact {
            Fact::Opened(session) => standing.push(session),
            Fact::Destroyed(session) => standing.retain(|other| *other != session),
            Fact::Seated { session, certain: true, .. } => arena.not_oversold(session, span, verdict),
            Fact::RefusedAsFull { player, session } => arena.was_full(player, session, span, verdict),
            Fact::Listed { player, ref sessions } => arena.list_is_current(player, sessions, span, verdict),
            Fact::Seen(ref seen) if arena.opened.contains_key(&seen.session) => {
                arena.document_is_current(seen, span, verdict);
            }
            Fact::NotFound(session) => {
                let excused = !arena.must_exist(session, span);
                verdict.require(Promise::CurrentReads, excused, span, || format!("{session} was not found"));
            }
            Fact::Searched(ref found) => {
                let missed =
                    standing.iter().find(|table| !found.contains(table) && arena.must_exist(**table, span));
                verdict.require(Promise::CurrentReads, missed.is_none(), span, || {
                    format!("a search missed {missed:?}")
                });
            }
            _ => {}
        }
    }
}

impl Arena {
    /// However the documents add up, no more players than slots were told that they have a seat.
    fn not_oversold(&self, session: Session, call: Span, verdict: &mut Verdict) {
        let just_after = Span { start: call.end.next_up(), end: call.end.next_up() };
        let seated: Vec<_> =
            self.visitors(session).filter(|player| self.must_sit(*player, session, just_after)).collect();
        verdict.require(Promise::ExactSeats, seated.len() as u64 <= ARENA_SLOTS, call, || {
            format!("players {seated:?} all held seats in {session}, which has {ARENA_SLOTS}")
        });
    }

    fn was_full(&self, refused: Player, session: Session, call: Span, verdict: &mut Verdict) {
        let others = self
            .visitors(session)
            .filter(|player| *player != refused && self.may_sit(*player, session, call));
        let taken = others.take(ARENA_SLOTS as usize).count() as u64;
        verdict.require(Promise::ExactSeats, taken == ARENA_SLOTS, call, || {
            format!("player {refused} was told that {session} is full, when at most {taken} seats were taken")
        });
    }

    fn list_is_current(&self, player: Player, sessions: &[Session], call: Span, verdict: &mut Verdict) {
        verdict.require(Promise::ExactSeats, sessions.len() <= 1, call, || {
            format!("player {player} is in all of {sessions:?}")
        });
        let (listed, possible) = (sessions.first().copied(), self.places.possible(player, call));
        verdict.require(Promise::CurrentReads, possible.contains(&listed), call, || {
            format!("player {player} was said to be in {listed:?}, and was in one of {possible:?}")
        });
    }

    fn document_is_current(&self, seen: &Snapshot, call: Span, verdict: &mut Verdict) {
        let session = seen.session;
        let is_gone = self.places.destroyed.get(&session).is_some_and(|destroy| destroy.precedes(call));
        verdict
            .require(Promise::CurrentReads, !is_gone, call, || format!("{session} was served after its end"));

        let Some(roster) = &seen.roster else { return };
        let extra = roster.iter().copied().find(|player| !self.may_sit(*player, session, call));
        let missing = self
            .visitors(session)
            .find(|player| !roster.contains(player) && self.must_sit(*player, session, call));
        verdict.require(Promise::CurrentReads, extra.or(missing).is_none(), call, || {
            format!("the roster wrongly has {extra:?} and lacks {missing:?} in {seen:?}")
        });
    }

    fn must_exist(&self, session: Session, call: Span) -> bool {
        self.opened.get(&session).is_some_and(|create| create.precedes(call))
            && self.places.destroyed.get(&session).is_none_or(|destroy| call.precedes(*destroy))
    }

    fn visitors(&self, session: Session) -> impl Iterator<Item = Player> {
        self.places.visitors.get(&session).into_iter().flatten().copied()
    }

    fn may_sit(&self, player: Player, session: Session, during: Span) -> bool {
        self.places.possible(player, during).contains(&Some(session))
    }

    fn must_sit(&self, player: Player, session: Session, during: Span) -> bool {
        self.places.possible(player, during).iter().all(|place| *place == Some(session))
    }
}
