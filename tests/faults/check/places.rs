//! Where an arena's player can have been sitting during some call, given every call that moved them.

use std::collections::{BTreeSet, HashMap};

use crate::history::{Event, Fact, Player, Session, Span};

#[derive(Clone, Copy)]
struct Change {
    span: Span,
    session: Session,
    seats: bool,
    certain: bool,
}

/// One player's changes by starting time, each with the latest end of any up to it.
type Changes = Vec<(Change, f64)>;

#[derive(Default)]
pub struct Places {
    players: HashMap<Player, Changes>,
    /// Everyone who may ever have sat in a session.
    pub visitors: HashMap<Session, BTreeSet<Player>>,
    pub destroyed: HashMap<Session, Span>,
}

impl Places {
    pub fn new(history: &[Event]) -> Self {
        let mut places = Self::default();
        for &Event { span, ref fact } in history {
            match *fact {
                Fact::Seated { player, session, certain } => {
                    places.visitors.entry(session).or_default().insert(player);
                    places.add(player, Change { span, session, seats: true, certain });
                }
                Fact::Unseated { player, session, certain } => {
                    places.add(player, Change { span, session, seats: false, certain });
                }
                Fact::Destroyed(session) => drop(places.destroyed.insert(session, span)),
                _ => {}
            }
        }
        places
    }

    fn add(&mut self, player: Player, change: Change) {
        let changes = self.players.entry(player).or_default();
        let latest_end = changes.last().map_or(0.0, |(_, end)| *end).max(change.span.end);
        changes.push((change, latest_end));
    }

    /// Every place that some order of the calls allows at some instant of `during`. `None` is no seat.
    pub fn possible(&self, player: Player, during: Span) -> Vec<Option<Session>> {
        let changes = self.players.get(&player).map_or(&[][..], Vec::as_slice);
        let begun = &changes[..changes.partition_point(|(change, _)| change.span.start <= during.end)];
        let is_done = |change: &Change| change.certain && change.span.precedes(during);

        // A finished seating overrides all that ended before it began.
        let last_seating = begun.iter().rev().find(|(change, _)| change.seats && is_done(change));
        let horizon = last_seating.map_or(0.0, |(change, _)| change.span.start);
        let recent = &begun[begun.partition_point(|(_, latest_end)| *latest_end < horizon)..];
        let live = || recent.iter().map(|(change, _)| change).filter(|change| change.span.end >= horizon);

        let mut places = if last_seating.is_none() { vec![None] } else { Vec::new() };
        for seating in live().filter(|change| change.seats) {
            let destroyed = self.destroyed.get(&seating.session).filter(|span| !during.precedes(**span));
            let (mut may_be_undone, mut is_undone) =
                (destroyed.is_some(), destroyed.is_some_and(|span| span.precedes(during)));
            for removal in live().filter(|change| !change.seats && change.session == seating.session) {
                may_be_undone |= !removal.span.precedes(seating.span);
                is_undone |= seating.span.precedes(removal.span) && is_done(removal);
            }
            places.extend((!is_undone).then_some(Some(seating.session)));
            places.extend(may_be_undone.then_some(None));
        }
        places
    }
}
