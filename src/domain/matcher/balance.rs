//! Moves a match's tickets between teams until the strongest and weakest teams are as close as can be.
//!
//! A team's strength is the sum of its players' strengths, as it is in the rating model. So when teams differ
//! in size, the stronger players go on the smaller teams.
//!
//! Every match gets a greedy seating, improved by swaps. A small match then gets a branch-and-bound search.

use std::cmp::Reverse;

use super::entries::TeamAssignment;
use super::packing::team_size;

/// The search is run only for matches of up to this many tickets.
const MAX_SEARCH_TICKETS: usize = 20;
const MAX_SEARCH_STEPS: u32 = 1 << 16;
const MAX_SWAP_ROUNDS: usize = 8;
/// A smaller gain than this is rounding error.
pub(super) const MIN_GAIN: f64 = 1e-9;

#[derive(Clone, Copy)]
struct Team {
    size: u32,
    free_seats: u32,
    /// This is the sum of the strengths of the players who are on the team so far.
    strength: f64,
}

impl Team {
    fn add(&mut self, party: &TeamAssignment) {
        self.free_seats -= party.players;
        self.strength += total_strength(party);
    }
}

fn total_strength(party: &TeamAssignment) -> f64 {
    party.strength * f64::from(party.players)
}

/// Reseats `lineup`, which must already fill `team_count` teams in some way, with the larger teams first.
pub fn even_out(lineup: &mut [TeamAssignment], team_count: usize) {
    if team_count == 1 || team_count == lineup.len() {
        return;
    }
    let players = lineup.iter().map(|party| party.players).sum();
    let sizes = (0..team_count).map(|team| team_size(players, team_count, team));
    let empty_teams: Vec<Team> = sizes.map(|size| Team { size, free_seats: size, strength: 0.0 }).collect();

    lineup.sort_by(|a, b| b.players.cmp(&a.players).then(b.strength.total_cmp(&a.strength)));
    assign_greedily(lineup, empty_teams.clone());
    let mut teams = empty_teams.clone();
    for party in lineup.iter() {
        teams[party.team].add(party);
    }
    for _ in 0..MAX_SWAP_ROUNDS {
        if !swap_parties(lineup, &mut teams) {
            break;
        }
    }

    if lineup.len() <= MAX_SEARCH_TICKETS {
        let strongest = teams.iter().map(|team| team.strength).fold(f64::MIN, f64::max);
        let weakest = teams.iter().map(|team| team.strength).fold(f64::MAX, f64::min);
        let mean_team_strength = lineup.iter().map(total_strength).sum::<f64>() / team_count as f64;
        lineup.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        let mut search = BranchAndBound {
            lineup,
            best_gap: strongest - weakest,
            teams: empty_teams,
            trial: [0; MAX_SEARCH_TICKETS],
            mean_team_strength,
            steps_left: MAX_SEARCH_STEPS,
        };
        search.seat_from(0);
    }
}

/// Puts each party, largest first, on the team with the most free seats, so that each team has its share of each
/// size to swap. If the parties don't fit that way, the seating stays as it was.
fn assign_greedily(lineup: &mut [TeamAssignment], mut teams: Vec<Team>) {
    let mut chosen_teams = Vec::with_capacity(lineup.len());
    for party in lineup.iter() {
        let emptiest = teams.iter_mut().enumerate().min_by_key(|(_, team)| Reverse(team.free_seats));
        let Some((number, team)) = emptiest else { return };
        if party.players > team.free_seats {
            return;
        }
        team.free_seats -= party.players;
        chosen_teams.push(number);
    }
    for (party, team) in lineup.iter_mut().zip(chosen_teams) {
        party.team = team;
    }
}

/// Swaps two parties of one size wherever that brings their teams closer, and returns whether it swapped any.
/// `lineup` must be in order of size, and then strongest first.
fn swap_parties(lineup: &mut [TeamAssignment], teams: &mut [Team]) -> bool {
    let mut swapped = false;
    for parties in lineup.chunk_by_mut(|a, b| a.players == b.players) {
        for stronger in 0..parties.len() {
            for weaker in stronger + 1..parties.len() {
                let (from, to) = (parties[stronger].team, parties[weaker].team);
                let moved = total_strength(&parties[stronger]) - total_strength(&parties[weaker]);
                let lead = teams[from].strength - teams[to].strength;
                // Neither team may end up beyond where the other began.
                if moved > MIN_GAIN && moved + MIN_GAIN < lead {
                    teams[from].strength -= moved;
                    teams[to].strength += moved;
                    parties[stronger].team = to;
                    parties[weaker].team = from;
                    swapped = true;
                }
            }
        }
    }
    swapped
}

/// Tries every seating that could beat the best so far.
struct BranchAndBound<'a> {
    /// The parties are strongest first, and each is assigned to its team in the best seating so far.
    lineup: &'a mut [TeamAssignment],
    best_gap: f64,
    /// These are the teams of the seating that is being tried.
    teams: Vec<Team>,
    /// This holds each party's team in the seating that is being tried.
    trial: [usize; MAX_SEARCH_TICKETS],
    /// The mean is the same in every seating.
    mean_team_strength: f64,
    steps_left: u32,
}

impl BranchAndBound<'_> {
    /// Tries each team for the party at `next`, and so on for the parties after it.
    fn seat_from(&mut self, next: usize) {
        let gap = self.lower_bound_on_gap(next);
        if self.steps_left == 0 || gap + MIN_GAIN >= self.best_gap {
            return;
        }
        self.steps_left -= 1;
        let Some(&party) = self.lineup.get(next) else {
            // Everybody is seated, so the bound is the real gap.
            for (party, team) in self.lineup.iter_mut().zip(self.trial) {
                party.team = team;
            }
            self.best_gap = gap;
            return;
        };
        for number in 0..self.teams.len() {
            let team = self.teams[number];
            if party.players <= team.free_seats && !self.follows_an_empty_twin(number) {
                self.teams[number].add(&party);
                self.trial[next] = number;
                self.seat_from(next + 1);
                self.teams[number] = team;
            }
        }
    }

    /// Empty teams of one size are interchangeable, so only the first of them is worth trying.
    fn follows_an_empty_twin(&self, number: usize) -> bool {
        let Some(previous) = self.teams[..number].last() else { return false };
        previous.size == self.teams[number].size && previous.free_seats == previous.size
    }

    /// Returns the gap that would remain if each team could fill its free seats with players of any strength
    /// between the weakest and the strongest who are not yet seated.
    fn lower_bound_on_gap(&self, next: usize) -> f64 {
        let unseated = &self.lineup[next..];
        let strongest = unseated.first().map_or(0.0, |party| party.strength);
        let weakest = unseated.last().map_or(0.0, |party| party.strength);
        let mut high = self.mean_team_strength;
        let mut low = self.mean_team_strength;
        for team in &self.teams {
            let free_seats = f64::from(team.free_seats);
            high = high.max(team.strength + free_seats * weakest);
            low = low.min(team.strength + free_seats * strongest);
        }
        high - low
    }
}
