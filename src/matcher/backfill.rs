//! Gives the free seats of running matches to waiting tickets, oldest ticket first.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::kin::Kin;
use crate::domain::{Backfill, MatchLink, Name, PlayerId, QueueRules, Session, Ticket, Time};

/// How many matches a ticket looks at in one region, on each side of its own skill.
const LOOKS: usize = 128;

/// A running match with free seats, as it will be with the tickets that this pass has given it.
struct Opening<'a> {
    session: &'a Session,
    game: MatchLink,
    /// The players of each team.
    teams: Vec<u32>,
    free_slots: u32,
    /// The largest party that it has room for.
    room: u32,
    /// Who is here already, is banned, or has walked out.
    barred: HashSet<&'a PlayerId>,
}

/// Openings by the middle of their skills, and then oldest first.
type Shelf = BTreeSet<(i64, usize)>;

/// Marks as `gone` the tickets that it places.
pub fn place(
    rules: &QueueRules,
    waiting: &[Arc<Ticket>],
    running: &[Arc<Session>],
    now: Time,
    gone: &mut [bool],
) -> Vec<Backfill> {
    let mut backfills = Vec::new();
    if !rules.backfills() || waiting.is_empty() {
        return backfills;
    }
    let mut openings: Vec<Opening> =
        running.iter().filter_map(|session| Opening::of(rules, session)).collect();
    openings.sort_by_key(|opening| (opening.session.created_at, opening.session.id));
    let mut shelves: HashMap<(Kin, Option<&Name>), Shelf> = HashMap::default();
    for (number, Opening { session, game, .. }) in openings.iter().enumerate() {
        let Some(link) = &session.game else { continue };
        let kin =
            Kin { build: session.settings.build.as_deref(), attributes: &link.agreed, same: &rules.same };
        let region = rules.latency.as_ref().and(session.settings.region.as_ref());
        let middle = rules.skill.as_ref().and(game.skills).map(|(low, high)| low.midpoint(high));
        shelves.entry((kin, region)).or_default().insert((rank(middle), number));
    }

    for (ticket, gone) in waiting.iter().zip(gone) {
        if shelves.is_empty() {
            break;
        }
        let waited = now.secs_since(ticket.created_at);
        for region in regions(rules, ticket, waited) {
            let key = (Kin::of(rules, ticket), region);
            let Some(shelf) = shelves.get_mut(&key) else { continue };
            let own = rank(rules.skill_of(ticket));
            let fits = |&&(_, number): &&(i64, usize)| openings[number].fits(rules, ticket, waited);
            let above = shelf.range((own, 0)..).take(LOOKS).find(fits);
            let below = shelf.range(..(own, 0)).rev().take(LOOKS).find(fits);
            let nearest = above.into_iter().chain(below).min_by_key(|(rank, _)| rank.abs_diff(own));
            let Some(&(rank, number)) = nearest else { continue };

            backfills.push(openings[number].take(rules, ticket));
            *gone = true;
            if openings[number].room == 0 && shelf.remove(&(rank, number)) && shelf.is_empty() {
                shelves.remove(&key);
            }
            break;
        }
    }
    backfills
}

/// A skill in millionths, to sort by.
fn rank(skill: Option<f64>) -> i64 {
    (skill.unwrap_or(0.0) * 1e6) as i64
}

/// Where a ticket would play, nearest first. With no latency rule, that is the one region `None`.
fn regions<'a>(rules: &QueueRules, ticket: &'a Ticket, waited: f64) -> Vec<Option<&'a Name>> {
    let Some(rule) = &rules.latency else { return vec![None] };
    let mut regions: Vec<_> = rule.regions_for(ticket, waited).collect();
    regions.sort_by_key(|&(_, ping)| ping);
    regions.into_iter().map(|(region, _)| Some(region)).collect()
}

impl<'a> Opening<'a> {
    fn of(rules: &QueueRules, session: &'a Session) -> Option<Self> {
        // A queue's teams may have changed since this match was made.
        let game = session.open_match().filter(|game| game.teams == rules.teams.count)?;
        let free_slots = session.settings.slots() - session.seats.len() as u32;
        let mut teams = vec![0; rules.teams.count as usize];
        for team in session.seats.iter().filter_map(|seat| seat.team) {
            teams.get_mut(team as usize).into_iter().for_each(|players| *players += 1);
        }
        let room = room(rules, &teams, free_slots);
        (room > 0).then(|| {
            let seated = session.seats.iter().map(|seat| &seat.player_id);
            let barred = seated.chain(&session.bans).chain(&game.leavers).collect();
            Self { session, game: game.clone(), teams, free_slots, room, barred }
        })
    }

    fn fits(&self, rules: &QueueRules, ticket: &Ticket, waited: f64) -> bool {
        let guests_allowed = self.session.settings.allow_guests;
        ticket.players.len() as u32 <= self.room
            && rules.suits(&self.game, ticket, waited)
            && (ticket.players.iter())
                .all(|player| (guests_allowed || !player.guest) && !self.barred.contains(&player.player_id))
    }

    /// Puts the ticket on the smallest team.
    fn take(&mut self, rules: &QueueRules, ticket: &Ticket) -> Backfill {
        let team = (0..self.teams.len()).min_by_key(|&team| self.teams[team]).unwrap_or(0);
        self.teams[team] += ticket.players.len() as u32;
        self.free_slots -= ticket.players.len() as u32;
        self.room = room(rules, &self.teams, self.free_slots);
        rules.add_to(&mut self.game, ticket);
        Backfill { ticket: ticket.id, session: self.session.id, team: team as u32 }
    }
}

fn room(rules: &QueueRules, teams: &[u32], free_slots: u32) -> u32 {
    teams.iter().min().map_or(0, |&smallest| rules.teams.max_size.saturating_sub(smallest).min(free_slots))
}
