//! Why a ticket is still waiting: what it would accept now, and whom each rule keeps from it.

use std::sync::Arc;

use foldhash::HashSet;
use serde::Serialize;
use serde_with::skip_serializing_none;
use smol_str::SmolStr;
use utoipa::ToSchema;

use super::kin::Kin;
use crate::domain::{QueueRules, Ticket, Time};

#[derive(Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = TicketRules)]
pub struct Explanation {
    pub windows: Windows,
    /// How many more players the smallest match that it would accept now has.
    pub players_needed: u32,
    /// The players of the queue's other tickets.
    pub other_players: u32,
    /// Those of them whom no rule keeps from this ticket. They may still not suit each other, or make up teams.
    pub fitting_players: u32,
    pub ruled_out: RuledOut,
}

/// What the ticket would accept now. All of it eases as the ticket waits.
#[skip_serializing_none]
#[derive(Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = TicketWindows)]
pub struct Windows {
    /// The widest gap in skill.
    pub skill: Option<f64>,
    /// The highest ping.
    pub latency_ms: Option<u32>,
    /// The smallest team.
    pub team_size: u32,
}

/// How many waiting players each of the queue's rules rules out. One player may count under several.
#[skip_serializing_none]
#[derive(Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct RuledOut {
    pub build: u32,
    pub same: Option<u32>,
    pub overlap: Option<u32>,
    pub skill: Option<u32>,
    pub latency: Option<u32>,
}

pub fn explain(rules: &QueueRules, ticket: &Ticket, waiting: &[Arc<Ticket>], now: Time) -> Explanation {
    let waited = |ticket: &Ticket| now.secs_since(ticket.created_at);
    let lists: Vec<HashSet<&SmolStr>> =
        rules.overlap.iter().map(|key| ticket.attributes.list(key).iter().collect()).collect();
    let allowance = rules.latency.as_ref().map(|rule| rule.allowance_after(waited(ticket)));

    // Each of these is `None` if the queue has no such rule, and otherwise whether `other` breaks it.
    let same = |other: &Ticket| {
        (!rules.same.is_empty()).then(|| Kin::of(rules, ticket).values().ne(Kin::of(rules, other).values()))
    };
    let overlap = |other: &Ticket| {
        let apart = |(key, own): (&String, &HashSet<_>)| {
            !other.attributes.list(key).iter().any(|word| own.contains(word))
        };
        (!lists.is_empty()).then(|| rules.overlap.iter().zip(&lists).any(apart))
    };
    let skill = |other: &Ticket| {
        let window = rules.skill.as_ref()?.window_after(waited(ticket).max(waited(other)));
        Some((rules.skill_of(ticket)? - rules.skill_of(other)?).abs() > window)
    };
    let latency = |other: &Ticket| {
        let near = |(region, _)| ticket.latencies.get(region).is_some_and(|&ping| Some(ping) <= allowance);
        Some(!rules.latency.as_ref()?.regions_for(other, waited(other)).any(near))
    };

    let [mut other_players, mut fitting_players] = [0, 0];
    let broken = |other: &Ticket| {
        [Some(other.build != ticket.build), same(other), overlap(other), skill(other), latency(other)]
    };
    let mut counts = broken(ticket).map(|rule| rule.map(|_| 0));
    for other in waiting.iter().filter(|other| other.id != ticket.id) {
        let (players, broken) = (other.players.len() as u32, broken(other));
        other_players += players;
        fitting_players += if broken.contains(&Some(true)) { 0 } else { players };
        for (count, _) in counts.iter_mut().zip(broken).filter(|(_, broken)| *broken == Some(true)) {
            *count = count.map(|count| count + players);
        }
    }

    let [build, same, overlap, skill, latency] = counts;
    let team_size = rules.teams.size_after(waited(ticket));
    let window = rules.skill.as_ref().map(|rule| (rule.window_after(waited(ticket)) * 1e3).round() / 1e3);
    Explanation {
        windows: Windows { skill: window, latency_ms: allowance, team_size },
        players_needed: (rules.teams.count * team_size).saturating_sub(ticket.players.len() as u32),
        other_players,
        fitting_players,
        ruled_out: RuledOut { build: build.unwrap_or(0), same, overlap, skill, latency },
    }
}
