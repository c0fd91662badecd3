//! A ticket ends one way, a player is in one match, and a server hosts one match.

use std::collections::{HashMap, HashSet};

use super::{Promise, Verdict};
use crate::history::{Event, Fact, Player, Session, Snapshot, Span};
use crate::workload::MATCH_PLAYERS;

#[derive(Default)]
struct Claims {
    players: HashMap<Player, Option<Session>>,
    servers: HashMap<Session, HashSet<Player>>,
}

pub fn check(history: &[Event], verdict: &mut Verdict) {
    let (mut claims, mut matches) = (Claims::default(), HashMap::new());
    for Event { span, fact } in history {
        match fact {
            Fact::TicketEnded { player, session } => claims.add(*player, *session, *span, verdict),
            Fact::Seen(Snapshot { session, roster, match_id: Some(id), .. }) => {
                let first = *matches.entry(session).or_insert(id);
                verdict.require(Promise::OneMatchEach, first == id, *span, || {
                    format!("server {session} was given matches {first} and {id}")
                });
                roster
                    .iter()
                    .flatten()
                    .for_each(|player| claims.add(*player, Some(*session), *span, verdict));
            }
            _ => {}
        }
    }
}

impl Claims {
    fn add(&mut self, player: Player, session: Option<Session>, span: Span, verdict: &mut Verdict) {
        let first = *self.players.entry(player).or_insert(session);
        verdict.require(Promise::OneMatchEach, first == session, span, || {
            format!("the ticket of player {player} ended in both {first:?} and {session:?}")
        });
        if let Some(session) = session {
            let sent = self.servers.entry(session).or_default();
            sent.insert(player);
            verdict.require(Promise::OneMatchEach, sent.len() <= MATCH_PLAYERS, span, || {
                format!("players {sent:?} were all sent to {session}")
            });
        }
    }
}
