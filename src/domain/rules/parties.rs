//! A party's leader taking its members along.

use super::{seating, tickets};
use crate::domain::{
    Caller, Code, Departure, Draft, Hold, Name, PlayerId, Profile, Refusal, Session, SessionId, Slot, Ticket,
    TicketStatus,
};

/// How a player moves into a session.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moving {
    pub leave_current: bool,
    pub with_party: bool,
}

impl Moving {
    pub fn new(leave_current: Option<bool>, with_party: Option<bool>) -> Self {
        Self { leave_current: leave_current.unwrap_or(false), with_party: with_party.unwrap_or(false) }
    }
}

/// The other members of the caller's party, if they have one and asked to bring it.
pub fn followers(
    draft: &mut Draft,
    caller: &Caller,
    moving: Moving,
) -> Result<Option<Vec<Profile>>, Refusal> {
    let Some(leader) = caller.player_id().filter(|_| moving.with_party) else { return Ok(None) };
    let Some(id) = draft.player(leader).session_of(&Name::PARTY) else { return Ok(None) };
    let party = draft.session(id)?;
    if !party.is_hosted_by(leader) {
        return Err(Code::Forbidden
            .because("with_party is for the party's leader; wait for them, or go alone")
            .field("with_party"));
    }
    Ok(Some(party.members().filter(|seat| seat.player_id != *leader).map(|seat| seat.profile()).collect()))
}

/// Reserves a seat in `slots` for each follower who has none.
pub fn bring(
    draft: &mut Draft,
    caller: &Caller,
    id: SessionId,
    followers: Option<&[Profile]>,
    slots: &[Slot],
) -> Result<(), Refusal> {
    let (Some(leader), Some(followers)) = (caller.player_id(), followers) else { return Ok(()) };
    recall(draft, leader, Some(id))?;
    for follower in followers {
        let session = draft.session(id)?;
        if session.seat(&follower.player_id).is_none() {
            seating::check_bans(draft, &session, &follower.player_id)?;
            seating::check_guest(&session, follower)?;
            seating::check_room(draft, &follower.player_id, &session)?;
            drop(session);
            let mut seat = seating::new_seat(draft, id, follower, slots)?;
            seat.hold = Some(Hold::Party(leader.clone().into()));
            seating::seat(draft, id, seat)?;
        }
    }
    Ok(())
}

/// Ends the reservations that `leader` made anywhere but in `destination`, as the party goes elsewhere.
pub fn recall(draft: &mut Draft, leader: &PlayerId, destination: Option<SessionId>) -> Result<(), Refusal> {
    let record = draft.player(leader);
    record
        .own_sessions()
        .filter(|&id| Some(id) != destination)
        .try_for_each(|id| drop_reservations(draft, id, leader))
}

/// Ends the reservations that `leader` made in one session.
pub fn drop_reservations(draft: &mut Draft, id: SessionId, leader: &PlayerId) -> Result<(), Refusal> {
    let hold = Some(Hold::Party(leader.clone().into()));
    let followers: Vec<PlayerId> = draft
        .session(id)?
        .seats
        .iter()
        .filter(|seat| seat.hold == hold)
        .map(|seat| seat.player_id.clone())
        .collect();
    followers.iter().try_for_each(|follower| seating::unseat(draft, id, follower, Departure::Moved, None))
}

/// Cancels the party's ticket. Call it just before a session gains or loses a member.
pub fn members_changing(draft: &mut Draft, session: &Session) {
    // A party's ticket has every member on it, so any one of them leads to it.
    let Some(member) = session.members().next().filter(|_| session.settings.kind == Name::PARTY) else {
        return;
    };
    let ticket =
        draft.player(&member.player_id).ticket.as_ref().and_then(|ticket| draft.get::<Ticket>(&ticket.id));
    if let Some(ticket) = ticket.filter(|ticket| ticket.party == Some(session.id)) {
        tickets::close(draft, &ticket, TicketStatus::Cancelled, "party_changed");
    }
}
