//! This module defines what a write answers with. A reply that shows a session is rendered after the commit, so that
//! the committer does not wait for that.

use std::sync::Arc;

use serde::Serialize;
use serde_with::skip_serializing_none;
use smol_str::SmolStr;
use utoipa::ToSchema;

use super::{Reply, Result};
use crate::domain::sessions::leases;
use crate::domain::wire::{self, SeatDoc, SessionDoc, Shown};
use crate::domain::{Address, Caller, Draft, PlayerId, ReplyShape, Session, SessionId, Visibility};

pub enum WriteReply {
    Rendered(Reply),
    Session { session: Arc<Session>, visibility: Visibility, shape: ReplyShape },
}

impl WriteReply {
    /// Shows a session as it stands in the draft.
    pub fn session(draft: &mut Draft, caller: &Caller, id: SessionId, shape: ReplyShape) -> Result<Self> {
        Ok(Self::showing(draft.session(id)?, caller, shape))
    }

    pub(super) fn showing(session: Arc<Session>, caller: &Caller, shape: ReplyShape) -> Self {
        Self::Session {
            visibility: session.visibility(caller).unwrap_or(Visibility::Listing),
            session,
            shape,
        }
    }

    /// Answers a join, and renews the seat's lease. Only quick join says whether it `created` the session.
    pub fn joined(draft: &mut Draft, caller: &Caller, id: SessionId, created: Option<bool>) -> Result<Self> {
        let session = draft.session(id)?;
        let seat = session.seat(&caller.player()?.player_id);
        let seat_token = seat.map(|seat| seat.token.clone()).unwrap_or_default();
        let expires_in = seat.and_then(|seat| leases::renew_seat(draft, &session, seat));
        Ok(Self::showing(session, caller, ReplyShape::Joined { seat_token, expires_in, created }))
    }

    /// Answers a change to the roster, which counts as the host's heartbeat.
    pub fn roster(draft: &mut Draft, caller: &Caller, id: SessionId, players: Vec<PlayerId>) -> Result<Self> {
        leases::renew_if_host(draft, caller, id)?;
        Self::session(draft, caller, id, ReplyShape::Roster { players })
    }

    pub(super) fn render(self) -> Reply {
        let (session, visibility, shape) = match self {
            Self::Rendered(reply) => return reply,
            Self::Session { session, visibility, shape } => (session, visibility, shape),
        };
        let shown = Shown::new(&session, visibility);
        let embedded_bytes = shown.expected_bytes();
        match shape {
            ReplyShape::Session => Reply::tagged(shown.rendered()),
            ReplyShape::Created => {
                Reply::tagged(shown.rendered()).created(format!("/v1/sessions/{}", session.id))
            }
            ReplyShape::Joined { seat_token, expires_in, created } => {
                let connect_string = session.address_for(visibility).map(Address::connect_string);
                let reply = JoinReply { session: shown, seat_token, connect_string, expires_in, created };
                Reply::raw(wire::to_json(&reply, embedded_bytes))
            }
            ReplyShape::Roster { players } => {
                // A host that has handed the session over since may be retrying, and no longer sees its seats.
                let seats = players.iter().filter_map(|player| session.seat(player));
                let players = if visibility > Visibility::Listing {
                    seats.map(SeatDoc::from).collect()
                } else {
                    Vec::new()
                };
                Reply::raw(wire::to_json(&RosterReply { session: shown, players }, embedded_bytes))
            }
        }
    }
}

impl From<Reply> for WriteReply {
    fn from(reply: Reply) -> Self {
        Self::Rendered(reply)
    }
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct JoinReply<'a> {
    #[schema(value_type = SessionDoc)]
    session: Shown<'a>,
    /// Hand it to the game server on connecting. Registering it proves who you are, and that you hold this seat.
    #[schema(value_type = String, example = "q3Zl0v9xW1mB7cTe2KsA")]
    seat_token: SmolStr,
    /// Absent until the host has an address.
    connect_string: Option<String>,
    /// Seconds left of the seat's lease. Absent once `registered`.
    expires_in: Option<u32>,
    /// Only from quick join: whether it made the session.
    created: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct RosterReply<'a> {
    #[schema(value_type = SessionDoc)]
    session: Shown<'a>,
    /// The seats just named.
    players: Vec<SeatDoc<'a>>,
}

#[derive(Serialize, ToSchema)]
pub struct Destroyed {
    id: SessionId,
    /// Always `destroyed`.
    #[schema(example = "destroyed")]
    state: &'static str,
}

impl Destroyed {
    pub fn reply(id: SessionId) -> Reply {
        Reply::json(&Self { id, state: "destroyed" })
    }
}
