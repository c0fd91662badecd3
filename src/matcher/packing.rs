//! Whether parties of given sizes can make up the teams exactly, and how.
//!
//! This is bin packing, so the search has a limit. It tries the largest parties first, which keeps the
//! small ones to fill gaps, and so seldom takes a step back when there is an answer.

use std::hash::{BuildHasher, Hasher};

use foldhash::{HashMap, HashSet, quality::FixedState};

/// The most steps back in one search.
const PATIENCE: u32 = 5_000;
/// The steps back that every search may take, for each team.
const FREE_STEPS: u32 = 8;
/// The steps back beyond those that a whole pass may take, and what each of its tickets adds to that.
const SPARE_STEPS: u64 = 500_000;
const SPARE_STEPS_PER_TICKET: u64 = 50;
const ANSWERS_KEPT: usize = 1 << 16;

/// The seats of one team when `total` players make `teams` teams, within one of each other.
pub fn team_size(total: u32, teams: usize, team: usize) -> u32 {
    total / teams as u32 + u32::from((team as u32) < total % teams as u32)
}

/// A *kind* is a party size that is in the queue; a *stock* says how many parties there are of each kind.
pub struct Packer {
    /// The size of each kind, largest first.
    sizes: Vec<u32>,
    /// The kind of each size.
    kinds: Vec<usize>,
    /// How many of each kind would fill a match.
    plenty: Vec<u32>,
    spare_steps: u64,
    /// By a hash of the question. Neighbouring anchors mostly ask the same ones.
    answers: HashMap<u64, bool>,
    search: Search,
}

/// One attempt to fill the teams, a team at a time.
#[derive(Default)]
struct Search {
    stock: Vec<u32>,
    /// The seats to fill in each team.
    rooms: Vec<u32>,
    /// The team and kind of each party placed.
    placed: Vec<(usize, usize)>,
    /// Hashes of a team and a stock from which the remaining teams can't be filled.
    dead_ends: HashSet<u64>,
    patience: u32,
}

impl Packer {
    pub fn new(teams: usize, seats: u32, parties: impl ExactSizeIterator<Item = u32>) -> Self {
        let spare_steps = SPARE_STEPS + SPARE_STEPS_PER_TICKET * parties.len() as u64;
        let mut present = Vec::new();
        for size in parties {
            present.resize(present.len().max(size as usize + 1), false);
            present[size as usize] = true;
        }
        let sizes: Vec<u32> =
            (1..present.len() as u32).rev().filter(|&size| present[size as usize]).collect();
        let mut kinds = vec![0; present.len()];
        sizes.iter().enumerate().for_each(|(kind, &size)| kinds[size as usize] = kind);
        let plenty = sizes.iter().map(|size| seats / size).collect();
        let search = Search { rooms: vec![0; teams], ..Search::default() };
        Self { sizes, kinds, plenty, spare_steps, answers: HashMap::default(), search }
    }

    pub fn kind(&self, players: u32) -> usize {
        self.kinds[players as usize]
    }

    pub fn empty_stock(&self) -> Vec<u32> {
        vec![0; self.sizes.len()]
    }

    /// Whether a party of `anchor` players and some of `stock` make a match of exactly `total` players.
    pub fn fits(&mut self, anchor: u32, stock: &[u32], total: u32) -> bool {
        let useful = stock.iter().zip(&self.plenty).map(|(&parties, &plenty)| parties.min(plenty));
        let question = digest(useful.chain([anchor, total]));
        if let Some(&answer) = self.answers.get(&question) {
            return answer;
        }
        let free = PATIENCE.min(FREE_STEPS * self.search.rooms.len() as u32);
        let borrowed = self.spare_steps.min(u64::from(PATIENCE - free)) as u32;
        let answer = self.pack(anchor, stock, total, free + borrowed).is_some();
        self.spare_steps -= u64::from(borrowed.saturating_sub(self.search.patience));
        if self.answers.len() == ANSWERS_KEPT {
            self.answers.clear();
        }
        self.answers.insert(question, answer);
        answer
    }

    /// For what [`Self::fits`]: the anchor's team, and the team and kind of each other party.
    pub fn arrange(&mut self, anchor: u32, stock: &[u32], total: u32) -> Option<(usize, &[(usize, usize)])> {
        self.pack(anchor, stock, total, PATIENCE).map(|team| (team, self.search.placed.as_slice()))
    }

    fn pack(&mut self, anchor: u32, stock: &[u32], total: u32, patience: u32) -> Option<usize> {
        let search = &mut self.search;
        let teams = search.rooms.len();
        search.patience = patience;
        search.placed.clear();
        search.stock.clear();
        search.stock.extend(stock.iter().zip(&self.plenty).map(|(&parties, &plenty)| parties.min(plenty)));
        // Teams come in two sizes at most, and the anchor may be in either.
        let homes = if total.is_multiple_of(teams as u32) { &[0][..] } else { &[0, teams - 1] };
        homes.iter().copied().filter(|&home| anchor <= team_size(total, teams, home)).find(|&home| {
            (0..teams).for_each(|team| search.rooms[team] = team_size(total, teams, team));
            search.rooms[home] -= anchor;
            search.dead_ends.clear();
            search.fill(&self.sizes, 0, search.rooms[0], 0)
        })
    }
}

impl Search {
    /// Fills the `room` left in `team` with parties no larger than the kind `largest`, and then the later teams.
    fn fill(&mut self, sizes: &[u32], team: usize, room: u32, largest: usize) -> bool {
        if room == 0 {
            return self.fill_from(sizes, team + 1);
        }
        let mut players: u32 = (largest..sizes.len()).map(|kind| sizes[kind] * self.stock[kind]).sum();
        for (kind, &size) in sizes.iter().enumerate().skip(largest) {
            if players < room {
                break;
            }
            players -= size * self.stock[kind];
            if size > room || self.stock[kind] == 0 {
                continue;
            }
            self.stock[kind] -= 1;
            self.placed.push((team, kind));
            if self.fill(sizes, team, room - size, kind) {
                return true;
            }
            self.placed.pop();
            self.stock[kind] += 1;
            let Some(patience) = self.patience.checked_sub(1) else { break };
            self.patience = patience;
        }
        false
    }

    fn fill_from(&mut self, sizes: &[u32], team: usize) -> bool {
        let Some(&room) = self.rooms.get(team) else { return true };
        let state = |stock: &[u32]| digest(stock.iter().copied().chain([team as u32]));
        if !self.dead_ends.is_empty() && self.dead_ends.contains(&state(&self.stock)) {
            return false;
        }
        let filled = self.fill(sizes, team, room, 0);
        if !filled {
            self.dead_ends.insert(state(&self.stock));
        }
        filled
    }
}

fn digest(numbers: impl Iterator<Item = u32>) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    numbers.for_each(|number| hasher.write_u32(number));
    hasher.finish()
}
