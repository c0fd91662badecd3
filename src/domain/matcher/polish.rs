//! Improves a full seating: first for fewer autofills, then for even teams, and then for more first choices of role.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use super::backtracking::{self, Candidates};
use super::balance::MIN_GAIN;
use super::seating::{Checks, Placement, Seating, Team};
use crate::domain::matchmaking::roles::{AUTOFILL_COST, RoleCounts};

/// Every seating is tried for a match of up to this many tickets, as far as the steps go.
const MAX_RESEATED_TICKETS: usize = 12;
const MAX_RESEATING_STEPS: u64 = 6_000;
/// Swapping, and replacing, may each take this many steps for each seat, and more in a large match.
const STEPS_PER_SEAT: u64 = 100;
const MAX_ROUNDS: usize = 3;

#[derive(Clone, Copy)]
struct Score {
    gap: f64,
    role_cost: i64,
}

impl Score {
    fn beats(self, other: Self) -> bool {
        let (own_autofills, their_autofills) =
            (self.role_cost / AUTOFILL_COST, other.role_cost / AUTOFILL_COST);
        if own_autofills != their_autofills {
            own_autofills < their_autofills
        } else if (self.gap - other.gap).abs() > MIN_GAIN {
            self.gap < other.gap
        } else {
            self.role_cost < other.role_cost
        }
    }

    /// Returns whether a seating with this gap could beat it, whatever its roles.
    fn may_lose_to(self, gap: f64) -> bool {
        Self { gap, role_cost: 0 }.beats(self)
    }
}

/// The seating must meet every rule, and still does afterwards.
pub fn polish(seating: &mut Seating, candidates: &Candidates) {
    for _ in 0..MAX_ROUNDS {
        let before = seating.placements.clone();
        swap_parties(seating);
        if !seating.teams_compare_well() {
            seating.restore(&before);
        }
        if seating.placements.len() <= MAX_RESEATED_TICKETS {
            try_every_seating(seating);
        }
        if !replace_parties(seating, candidates) {
            break;
        }
    }
    role_cost(seating);
}

/// Teams are compared by their means if a rule compares those, and otherwise by their sums, as ratings compare them.
fn weight(by_means: bool, team: &Team, change: f64) -> f64 {
    (team.strength + change) / if by_means { f64::from(team.size) } else { 1.0 }
}

/// Adds up, over the kinds of team, the gap between the strongest and the weakest.
fn gap(seating: &Seating, by_means: bool) -> f64 {
    let spread = |teams: &[Team]| {
        let weights = teams.iter().filter(|team| team.size > 0).map(|team| weight(by_means, team, 0.0));
        weights.clone().fold(f64::MIN, f64::max) - weights.fold(f64::MAX, f64::min)
    };
    seating.teams.chunk_by(|a, b| by_means || a.kind == b.kind).map(spread).sum()
}

fn role_cost(seating: &mut Seating) -> i64 {
    (0..seating.teams.len()).map(|team| seating.optimise_roles(team)).sum()
}

fn last_step(seating: &Seating) -> u64 {
    let seats: u64 = seating.teams.iter().map(|team| u64::from(team.size)).sum();
    seating.steps + STEPS_PER_SEAT * seats * (1 + seats / 16)
}

/// Swaps two parties of one size wherever that is better for their two teams. It does not ask the rules that even teams.
pub fn swap_parties(seating: &mut Seating) {
    let (by_means, last_step) = (seating.must_even_teams(), last_step(seating));
    let mut costs: Vec<i64> = (0..seating.teams.len()).map(|team| seating.optimise_roles(team)).collect();
    let mut placements = seating.placements.clone();
    let mut has_swapped = true;
    while std::mem::take(&mut has_swapped) {
        for first in 0..placements.len() {
            seating.steps += (placements.len() - first) as u64 / 4;
            for second in first + 1..placements.len() {
                if seating.steps >= last_step {
                    return;
                }
                let (a, b) = (placements[first], placements[second]);
                if try_swap(seating, a, b, by_means, &mut costs) {
                    (placements[first].team, placements[second].team, has_swapped) = (b.team, a.team, true);
                }
            }
        }
    }
}

fn try_swap(seating: &mut Seating, a: Placement, b: Placement, by_means: bool, costs: &mut [i64]) -> bool {
    let (first, second) = (&seating.parties.all[a.party], &seating.parties.all[b.party]);
    if a.team == b.team || first.size() != second.size() {
        return false;
    }
    let (from, to) = (&seating.teams[a.team], &seating.teams[b.team]);
    let are_compared = by_means || from.kind == to.kind;
    let gap_after = |moved: f64| {
        if are_compared { (weight(by_means, from, -moved) - weight(by_means, to, moved)).abs() } else { 0.0 }
    };
    let before = Score { gap: gap_after(0.0), role_cost: costs[a.team] + costs[b.team] };
    let gap = gap_after(first.strength - second.strength);
    if !before.may_lose_to(gap) {
        return false;
    }

    let swapped = [Placement { team: b.team, ..a }, Placement { team: a.team, ..b }];
    [a, b].into_iter().for_each(|placement| seating.remove(placement));
    if swapped.iter().all(|placement| seating.try_add(placement.party, placement.team, Checks::TeamOnly)) {
        let new_costs = [a.team, b.team].map(|team| seating.optimise_roles(team));
        if (Score { gap, role_cost: new_costs[0] + new_costs[1] }).beats(before) {
            [costs[a.team], costs[b.team]] = new_costs;
            return true;
        }
    }
    swapped.into_iter().for_each(|placement| seating.remove(placement));
    [a, b].into_iter().for_each(|placement| seating.force(placement.party, placement.team));
    false
}

fn try_every_seating(seating: &mut Seating) {
    let by_means = seating.must_even_teams();
    let mut best_score = Score { gap: gap(seating, by_means), role_cost: role_cost(seating) };
    if !best_score.may_lose_to(0.0) {
        return;
    }
    let mut best = seating.placements.clone();
    let mut largest_first: Vec<usize> = best.iter().map(|placement| placement.party).collect();
    largest_first.sort_by_key(|&party| Reverse(seating.parties.all[party].size()));
    let mut everyone = Candidates::default();
    everyone.set(seating.parties, largest_first.into_iter(), best.len(), seating.autofills);

    seating.clear();
    let limits = (Checks::TeamOnly, MAX_RESEATING_STEPS);
    backtracking::fill(seating, &everyone, RoleCounts::default(), limits, |seating| {
        let gap = gap(seating, by_means);
        if best_score.may_lose_to(gap) && seating.teams_compare_well() {
            let score = Score { gap, role_cost: role_cost(seating) };
            if score.beats(best_score) {
                best_score = score;
                best.clone_from(&seating.placements);
            }
        }
        ControlFlow::Continue(())
    });
    seating.restore(&best);
}

/// Gives a party's seats to another candidate who saves an autofill, or who is its equal and has a better role there.
/// It returns whether it replaced any.
fn replace_parties(seating: &mut Seating, candidates: &Candidates) -> bool {
    let (required, optional) = candidates.list.split_at(candidates.required);
    let mut newest_first = seating.placements.clone();
    newest_first.retain(|placement| required.iter().all(|candidate| candidate.party != placement.party));
    newest_first.sort_by_key(|placement| Reverse(placement.party));
    let (parties, last_step, mut has_replaced) = (seating.parties, last_step(seating), false);
    for old in newest_first {
        let (cost, leaver) = (seating.optimise_roles(old.team), &parties.all[old.party]);
        for candidate in optional.iter().take_while(|_| cost > 0) {
            let newcomer = &parties.all[candidate.party];
            let is_equal = (newcomer.skill, newcomer.strength) == (leaver.skill, leaver.strength);
            let cost_to_beat = if is_equal { cost } else { cost - cost % AUTOFILL_COST };
            if cost_to_beat == 0 || newcomer.size() != leaver.size() || seating.steps >= last_step {
                continue;
            }
            seating.steps += 1;
            if seating.placements.iter().any(|placed| placed.party == candidate.party) {
                continue;
            }
            seating.remove(old);
            if seating.try_add(candidate.party, old.team, Checks::Everything)
                && seating.optimise_roles(old.team) < cost_to_beat
            {
                has_replaced = true;
                break;
            }
            seating.remove(Placement { party: candidate.party, ..old });
            seating.force(old.party, old.team);
        }
    }
    has_replaced
}
