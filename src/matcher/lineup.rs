//! Picks who plays with an anchor: as many players as can be, over the narrowest range of skill.

use std::ops::ControlFlow;

use super::entries::{Entries, Entry};
use super::ladders::{Ladders, Neighbour};
use super::packing::Packer;
use crate::domain::Teams;

const BELOW: usize = 0;
const ABOVE: usize = 1;

/// A ticket's place in a match.
#[derive(Clone, Copy)]
pub struct Place {
    pub ticket: usize,
    pub players: u32,
    pub strength: f64,
    pub team: usize,
}

/// Keeps the best lineup that an anchor has found in its lanes so far.
pub struct Picker {
    seats: u32,
    packer: Packer,
    strengths: Vec<f64>,
    best: Option<(u32, Vec<Place>)>,
    stretch: Stretch,
}

/// The anchor and its nearest neighbours, out to some number on each side.
struct Stretch {
    skill: f64,
    sides: [Vec<Neighbour>; 2],
    reach: [usize; 2],
    /// The parties within reach, not counting the anchor.
    stock: Vec<u32>,
    players: u32,
}

impl Picker {
    pub fn new(teams: &Teams, entries: &Entries) -> Self {
        let seats = teams.count * teams.max_size;
        let packer = Packer::new(teams.count as usize, seats, entries.all.iter().map(|entry| entry.players));
        let stock = packer.empty_stock();
        let stretch = Stretch { skill: 0.0, sides: Default::default(), reach: [0, 0], stock, players: 0 };
        let strengths = entries.all.iter().map(|entry| entry.strength).collect();
        Self { seats, packer, strengths, best: None, stretch }
    }

    /// Looks in one lane for a larger match than the best so far. Breaks off once that is full.
    pub fn consider(&mut self, anchor: &Entry, lane: &mut Ladders, gone: &[bool]) -> ControlFlow<()> {
        if lane.is_closed() || !self.packer.has_fuel() {
            return ControlFlow::Continue(());
        }
        lane.around(anchor, self.seats.saturating_sub(anchor.players), gone, &mut self.stretch.sides);
        let least = self.best.as_ref().map_or(anchor.least, |(total, _)| total + 1);
        let most = self.most_players(anchor);
        let found = (least..=most).rev().find_map(|total| Some((total, self.narrowest(anchor, total)?)));
        match found {
            Some((total, reach)) => self.best = self.seat(anchor, total, reach).map(|lineup| (total, lineup)),
            None if self.best.is_none() => self.miss(anchor, lane, gone),
            None => {}
        }
        match self.best {
            Some((total, _)) if total == self.seats => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }

    /// The best lineup, if any, which makes way for the next anchor.
    pub fn take(&mut self) -> Option<Vec<Place>> {
        self.packer.refuel(self.best.as_ref().map_or(1, |(_, lineup)| lineup.len()));
        self.best.take().map(|(_, lineup)| lineup)
    }

    /// The most players that any range of skill as wide as the anchor's window could seat.
    fn most_players(&mut self, anchor: &Entry) -> u32 {
        let players = self.stretch.sides.iter().flatten().map(|neighbour| neighbour.players).sum::<u32>();
        if anchor.players + players < anchor.least {
            return 0;
        }
        let (stretch, packer) = (&mut self.stretch, &self.packer);
        stretch.reset(anchor, [stretch.sides[BELOW].len(), 0], packer);
        let mut most = 0;
        while most < self.seats {
            let too_wide = stretch.gap() > anchor.window;
            most = if too_wide { most } else { most.max(stretch.players) };
            if !(if too_wide { stretch.give_up_lowest(packer) } else { stretch.reach_higher(packer) }) {
                break;
            }
        }
        most.min(self.seats)
    }

    /// The reach of the narrowest stretch that can seat exactly `total` players. It slides up the skills,
    /// giving up its lowest ticket whenever it could spare one or is too wide.
    fn narrowest(&mut self, anchor: &Entry, total: u32) -> Option<[usize; 2]> {
        let (stretch, packer) = (&mut self.stretch, &mut self.packer);
        if !packer.has_fuel() {
            return None;
        }
        stretch.reset(anchor, [stretch.sides[BELOW].len(), 0], packer);
        let (mut found, mut widest) = (None, anchor.window);
        loop {
            let gap = stretch.gap();
            let moved = if gap > widest {
                stretch.give_up_lowest(packer)
            } else if stretch.players >= total && packer.fits(anchor.players, &stretch.stock, total) {
                (found, widest) = (Some(stretch.reach), gap);
                stretch.give_up_lowest(packer)
            } else {
                stretch.reach_higher(packer)
            };
            if !moved {
                packer.spend(stretch.reach[ABOVE] as u64 + stretch.sides[BELOW].len() as u64);
                return found;
            }
        }
    }

    fn seat(&mut self, anchor: &Entry, total: u32, reach: [usize; 2]) -> Option<Vec<Place>> {
        self.stretch.reset(anchor, reach, &self.packer);
        let [below, above] = &self.stretch.sides;
        // In order of kind, and then of age, so that where there are more than enough the older play.
        let mut parties: Vec<&Neighbour> =
            below[..reach[BELOW]].iter().chain(&above[..reach[ABOVE]]).collect();
        parties.sort_unstable_by_key(|party| (std::cmp::Reverse(party.players), party.ticket));
        let mut next_of_kind: Vec<usize> = (self.stretch.stock.iter())
            .scan(0, |start, &parties| Some(std::mem::replace(start, *start + parties as usize)))
            .collect();

        let (home, others) = self.packer.arrange(anchor.players, &self.stretch.stock, total)?;
        let place = |ticket, players, team| Place { ticket, players, strength: self.strengths[ticket], team };
        let others = others.iter().map(|&(team, kind)| {
            let party = parties[next_of_kind[kind]];
            next_of_kind[kind] += 1;
            place(party.ticket as usize, party.players, team)
        });
        Some(std::iter::once(place(anchor.ticket, anchor.players, home)).chain(others).collect())
    }

    /// Now and then, closes a lane whose parties can't make up teams whatever their skills.
    fn miss(&mut self, anchor: &Entry, lane: &mut Ladders, gone: &[bool]) {
        lane.misses += 1;
        if !lane.misses.is_power_of_two() {
            return;
        }
        let census = lane.census(self.seats, gone);
        let mut stock = self.packer.empty_stock();
        census.iter().for_each(|&(size, parties)| stock[self.packer.kind(size)] = parties);
        let most = census.iter().map(|(size, parties)| size * parties).sum::<u32>().min(self.seats);
        let hopeful = census.iter().any(|&(size, _)| {
            let mut others = stock.clone();
            others[self.packer.kind(size)] -= 1;
            // No later anchor has waited longer, so none would settle for fewer.
            (anchor.least..=most).any(|total| self.packer.fits(size, &others, total))
        });
        if !hopeful && self.packer.has_fuel() {
            lane.close();
        }
    }
}

impl Stretch {
    fn reset(&mut self, anchor: &Entry, reach: [usize; 2], packer: &Packer) {
        (self.skill, self.reach, self.players) = (anchor.skill, reach, anchor.players);
        self.stock.fill(0);
        for neighbour in self.sides.iter().zip(reach).flat_map(|(side, reach)| &side[..reach]) {
            self.stock[packer.kind(neighbour.players)] += 1;
            self.players += neighbour.players;
        }
    }

    /// Between its highest and lowest skill.
    fn gap(&self) -> f64 {
        let end = |side: usize, anchor| {
            self.sides[side][..self.reach[side]].last().map_or(anchor, |end| end.height)
        };
        end(ABOVE, self.skill) + end(BELOW, -self.skill)
    }

    fn reach_higher(&mut self, packer: &Packer) -> bool {
        let Some(next) = self.sides[ABOVE].get(self.reach[ABOVE]) else { return false };
        self.reach[ABOVE] += 1;
        self.stock[packer.kind(next.players)] += 1;
        self.players += next.players;
        true
    }

    fn give_up_lowest(&mut self, packer: &Packer) -> bool {
        let Some(lowest) = self.sides[BELOW][..self.reach[BELOW]].last() else { return false };
        self.reach[BELOW] -= 1;
        self.stock[packer.kind(lowest.players)] -= 1;
        self.players -= lowest.players;
        true
    }
}
