//! A player joining and leaving.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::openapi::Idempotent;
use crate::domain::rules::join::{self, JoinRequest};
use crate::domain::rules::{codes, leases, presence};
use crate::domain::{Address, AttributesPatch, Caller, Code, Draft, Name, PlayerId, Refusal, SessionId};
use crate::http::{Call, Input, Player, Reply, Result, Shown, Throttle, Write};
use crate::wire::SessionDoc;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(join_session)).routes(routes!(join_by)).routes(routes!(leave_session))
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct JoinReply {
    #[schema(required = true, value_type = SessionDoc)]
    session: Option<()>,
    /// Hand it to the game server on connecting. Registering it proves who you are, and that you hold this seat.
    #[schema(example = "q3Zl0v9xW1mB7cTe2KsA")]
    seat_token: String,
    /// Absent until the host has an address.
    connect_string: Option<String>,
    /// Seconds left of the seat's lease. Absent once `registered`.
    expires_in: Option<u32>,
    /// Only from quick join: whether it made the session.
    pub created: Option<bool>,
}

pub struct Joined(Shown, pub JoinReply);

impl Joined {
    pub fn of(draft: &mut Draft, caller: &Caller, id: SessionId) -> Result<Self> {
        let shown = Shown::of(draft, caller, id)?;
        let seat = shown.session.seat(&caller.player()?.player_id);
        let reply = JoinReply {
            session: None,
            seat_token: seat.map(|seat| seat.token.to_string()).unwrap_or_default(),
            connect_string: shown.session.address_for(shown.sight).map(Address::connect_string),
            expires_in: seat.and_then(|seat| leases::renew_seat(draft, &shown.session, seat)),
            created: None,
        };
        Ok(Self(shown, reply))
    }
}

impl From<Joined> for Reply {
    fn from(Joined(shown, rest): Joined) -> Self {
        shown.beside(&rest)
    }
}

/// Rations a request's guess at a code or a password. Rules run one at a time, so a burst gets no extra tries.
struct Guess {
    throttle: &'static Throttle,
    /// The error that says it was wrong.
    wrong: Option<Code>,
    counted: bool,
}

impl Guess {
    fn new(throttle: &'static Throttle, wrong: Option<Code>) -> Self {
        Self { throttle, wrong, counted: false }
    }

    fn make(
        &mut self,
        draft: &mut Draft,
        caller: &Caller,
        join: impl FnOnce(&mut Draft) -> Result<SessionId>,
    ) -> Result<Joined> {
        if self.wrong.is_some() && !self.counted {
            self.throttle.admit_guess(caller)?;
        }
        let id = join(draft).inspect_err(|refusal| {
            if Some(refusal.code) == self.wrong && !std::mem::replace(&mut self.counted, true) {
                self.throttle.count_wrong_guess(caller);
            }
        })?;
        Joined::of(draft, caller, id)
    }
}

/// Join a session
///
/// Someone who already holds a seat keeps it, with its token, whether or not the session is closed or full.
///
/// Errors: `session_not_found`, `build_mismatch`, `session_closed`, `invite_required`, `wrong_password`,
/// `already_in_session`, `session_full`, `limit_reached`.
#[utoipa::path(post, path = "/v1/sessions/{id}/join", tag = "seats", params(Idempotent), request_body = Option<JoinRequest>,
    responses((status = 200, body = JoinReply)))]
async fn join_session(call: Write<Player>, input: Input<SessionId, JoinRequest>) -> Result {
    let mut guess = Guess::new(&call.app.throttle, input.body.password.as_ref().map(|_| Code::WrongPassword));
    call.write(input, move |draft, caller, &Input { path: id, ref body, .. }| {
        guess.make(draft, caller, |draft| join::join(draft, caller, id, body, false).map(|()| id))
    })
    .await
}

/// Either `code` or `player_id`, with the fields of a join.
#[derive(Deserialize, ToSchema)]
#[schema(example = json!({"code": "K7QM-4TXA"}))]
struct JoinByRequest {
    /// Letter case, spaces and dashes don't matter.
    code: Option<String>,
    /// The player to follow.
    player_id: Option<PlayerId>,
    /// With `player_id`: which of their sessions, `game` by default.
    #[serde(rename = "type")]
    kind: Option<Name>,
    build: Option<String>,
    password: Option<String>,
    attributes: Option<AttributesPatch>,
    leave_current: Option<bool>,
    with_party: Option<bool>,
}

/// Join by code, or follow a player
///
/// A wrong code and a refused follow are both `session_not_found`, and tell nothing of what exists.
///
/// Errors: `session_not_found`, `build_mismatch`, `session_closed`, `invite_required`, `wrong_password`,
/// `already_in_session`, `session_full`, `limit_reached`.
#[utoipa::path(post, path = "/v1/join", tag = "social", params(Idempotent), request_body = JoinByRequest,
    responses((status = 200, body = JoinReply)))]
async fn join_by(call: Call<Player>, mut input: Input<(), JoinByRequest>) -> Result {
    // Not a `Write`: on a view that is behind, a new code would count as a wrong guess.
    let body = &mut input.body;
    let request = JoinRequest {
        build: body.build.take(),
        password: body.password.take(),
        attributes: body.attributes.take(),
        leave_current: body.leave_current,
        with_party: body.with_party,
    };
    let wrong = if body.code.is_some() {
        Some(Code::SessionNotFound)
    } else {
        request.password.as_ref().map(|_| Code::WrongPassword)
    };
    let mut guess = Guess::new(&call.app.throttle, wrong);
    call.write(input, move |draft, caller, Input { body, .. }| {
        guess.make(draft, caller, |draft| match (&body.code, &body.player_id) {
            (Some(code), None) => codes::join(draft, caller, code, &request),
            (None, Some(member)) => {
                presence::follow(draft, caller, member, &body.kind.clone().unwrap_or(Name::GAME), &request)
            }
            _ => Err(Refusal::invalid("code", "or player_id is required, and not both")),
        })
    })
    .await
}

#[derive(Serialize, ToSchema)]
struct Left {
    id: SessionId,
    /// True also if the player held no seat.
    #[schema(example = true)]
    left: bool,
}

/// Leave a session
///
/// When the host leaves, the session is destroyed or migrates.
///
/// Errors: `session_not_found`.
#[utoipa::path(post, path = "/v1/sessions/{id}/leave", tag = "seats", params(Idempotent), responses((status = 200, body = Left)))]
async fn leave_session(call: Write<Player>, input: Input<SessionId>) -> Result {
    call.write(input, |draft, caller, input| {
        join::leave(draft, caller, input.path)?;
        Ok(Reply::json(&Left { id: input.path, left: true }))
    })
    .await
}
