//! Committing what the matcher proposes. Every node proposes, so each rule checks it all again.

use std::sync::Arc;

use super::{create, pools, seating, tickets};
use crate::domain::{
    Attributes, Backfill, Code, Draft, Host, Match, MatchId, MatchLink, PlayerId, Proposal, Queue, Refusal,
    Session, SessionId, Settings, Ticket, TicketId, TicketStatus, Unknown, limits,
};

/// Where a match is to be played.
#[derive(Clone, Debug)]
pub enum Venue {
    /// On this session, which is on standby.
    Server(SessionId),
    /// At the first of these players to join in time.
    Players(Vec<PlayerId>),
}

/// Makes a match: its session, its seats and its tickets' ends, in one step.
pub fn form(
    draft: &mut Draft,
    queue: &Queue,
    proposal: &Proposal,
    venue: &Venue,
) -> Result<SessionId, Refusal> {
    check_rules(draft, queue)?;
    let teams: Vec<Vec<Arc<Ticket>>> = proposal
        .teams
        .iter()
        .map(|team| team.iter().map(|&id| waiting(draft, id)).collect())
        .collect::<Result<_, _>>()?;
    let first = teams.iter().flatten().next().ok_or_else(overtaken)?;
    let mut link = MatchLink {
        id: MatchId(draft.new_id()),
        queue: queue.name.clone(),
        agreed: proposal.agreed.clone(),
        skills: proposal.skills,
        successors: Vec::new(),
        decided: false,
        unknown: Unknown::new(),
    };
    let match_id = link.id;

    let (id, server) = match venue {
        Venue::Server(id) => {
            let server = draft
                .get::<Session>(id)
                .filter(|server| pools::suits(server, queue, proposal, first))
                .ok_or_else(overtaken)?;
            let settings =
                settings_for(queue, &proposal.agreed, Settings::clone(&server.settings), &server.host)?;
            pools::lend(draft, *id, settings, link)?;
            (*id, Some(server.host.clone()))
        }
        Venue::Players(hosts) => {
            let mut players = teams.iter().flatten().flat_map(|ticket| &ticket.players);
            let host =
                players.find(|player| hosts.first() == Some(&player.player_id)).ok_or_else(overtaken)?;
            let host = Host::player(host.player_id.clone(), host.display_name.clone());
            let mut settings = queue.rules.session.clone().unwrap_or_default().foundation(host.name(), false);
            (settings.build, settings.region) = (first.build.clone(), proposal.region.clone());
            let mut settings = settings_for(queue, &proposal.agreed, settings, &host)?;
            settings.region = proposal.region.clone().or(settings.region);
            let id = SessionId(draft.new_id());
            link.successors = hosts.clone();
            create::open(
                draft,
                Session { game: Some(Arc::new(link)), ..Session::new(id, host, settings, draft.now()) },
            )?;
            (id, None)
        }
    };

    let mut game = Match {
        id: match_id,
        queue: queue.name.clone(),
        session_id: id,
        server,
        teams: vec![Vec::new(); teams.len()],
        never_joined: Vec::new(),
        result: None,
        created_at: draft.now(),
        unknown: Unknown::new(),
    };
    for (team, tickets) in (0..).zip(&teams) {
        for ticket in tickets {
            admit(draft, &mut game, ticket, team)?;
        }
    }
    draft.put(&match_id, game);
    Ok(id)
}

/// Seats a ticket in a running match, if that is still as the matcher saw it at `version`.
pub fn backfill(
    draft: &mut Draft,
    queue: &Queue,
    version: u64,
    backfills: &[Backfill],
) -> Result<(), Refusal> {
    check_rules(draft, queue)?;
    let id = backfills.first().ok_or_else(overtaken)?.session;
    let session =
        draft.get::<Session>(&id).filter(|session| session.version == version).ok_or_else(overtaken)?;
    let mut link = session.live_match().cloned().ok_or_else(overtaken)?;
    let mut game = Arc::unwrap_or_clone(draft.get::<Match>(&link.id).ok_or_else(overtaken)?);
    for backfill in backfills {
        let ticket = waiting(draft, backfill.ticket)?;
        admit(draft, &mut game, &ticket, backfill.team)?;
        if let Some(skill) = queue.rules.skill_of(&ticket) {
            link.skills =
                Some(link.skills.map_or((skill, skill), |(low, high)| (low.min(skill), high.max(skill))));
        }
    }
    draft.put(&link.id, game);
    draft.edit(id)?.game = Some(Arc::new(link));
    Ok(())
}

/// Whether a session's free seats are on offer to its queue.
pub fn takes_backfill(session: &Session) -> bool {
    let open = !session.settings.locked && !session.stale && session.live_match().is_some();
    open && (1..session.settings.slots() as usize).contains(&session.seats.len())
}

/// Notes that a player has come to their match, and so will be rated.
pub fn note_arrival(draft: &mut Draft, session: &Session, player: &PlayerId) {
    let game = session.game.as_ref().and_then(|link| draft.get::<Match>(&link.id));
    if let Some(game) = game.filter(|game| game.result.is_none() && game.never_joined.contains(player)) {
        let mut game = Arc::unwrap_or_clone(game);
        game.never_joined.retain(|absent| absent != player);
        draft.put(&game.id.clone(), game);
    }
}

/// A queue's session is unlisted and private, unless its rules say otherwise.
fn settings_for(
    queue: &Queue,
    agreed: &Attributes,
    mut settings: Settings,
    host: &Host,
) -> Result<Settings, Refusal> {
    (settings.advertise, settings.allow_invites, settings.locked) = (false, false, false);
    (settings.public_slots, settings.private_slots) = (0, queue.rules.seats());
    if let Some(patch) = &queue.rules.session {
        patch.apply(&mut settings, host.name(), limits::MAX_LEASE_SECS)?;
    }
    for (key, value) in agreed.iter() {
        settings.attributes.set(key, Some(value.clone()));
    }
    Ok(settings)
}

fn admit(draft: &mut Draft, game: &mut Match, ticket: &Ticket, team: u32) -> Result<(), Refusal> {
    let id = game.session_id;
    for profile in &ticket.players {
        let player = &profile.player_id;
        let session = draft.session(id)?;
        seating::check_bans(draft, &session, player)?;
        let held = session.seat(player).cloned();
        drop(session);
        let mut seat = match held {
            Some(seat) => Arc::unwrap_or_clone(seat),
            None => seating::new_seat(draft, id, profile, seating::INVITED)?,
        };
        if !game.has_player(player) && !seat.binds() {
            game.never_joined.push(player.clone());
        }
        game.teams.iter_mut().for_each(|players| players.retain(|other| other != player));
        game.teams.get_mut(team as usize).ok_or_else(overtaken)?.push(player.clone());
        seat.team = Some(team);
        seating::seat(draft, id, seat)?;
    }
    tickets::finish(draft, Ticket { status: TicketStatus::Matched, session_id: Some(id), ..ticket.clone() });
    Ok(())
}

fn check_rules(draft: &mut Draft, queue: &Queue) -> Result<(), Refusal> {
    if draft.get::<Queue>(&queue.name).as_deref() == Some(queue) { Ok(()) } else { Err(overtaken()) }
}

fn waiting(draft: &mut Draft, id: TicketId) -> Result<Arc<Ticket>, Refusal> {
    draft.get::<Ticket>(&id).filter(|ticket| ticket.status == TicketStatus::Waiting).ok_or_else(overtaken)
}

fn overtaken() -> Refusal {
    Code::InvalidState.because("what the matcher saw has changed")
}
