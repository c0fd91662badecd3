//! These routes are for a session's lifecycle.

use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::openapi::{Conditional, Guarded, Idempotent};
use crate::domain::sessions::{create, heartbeats, lifecycle};
use crate::domain::social::parties::JoinOptions;
use crate::domain::wire::{self, SessionDoc};
use crate::domain::{
    AddressRequest, Caller, CreateRequest, ErrorCode, RecordKey, Refusal, ReplyShape, Session, SessionId,
    SettingsPatch, Tombstone, session_not_found,
};
use crate::engine::view::ViewState;
use crate::server::auth::Signer;
use crate::server::http::{
    Anyone, App, Call, Destroyed, Essential, Input, Nothing, OrSupport, Reply, Result, SignedIn, Wait, Write,
    WriteReply,
};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(create_session))
        .routes(routes!(get_session, update_session, destroy_session))
        .routes(routes!(start_session))
        .routes(routes!(end_session))
        .routes(routes!(heartbeat_session))
        .routes(routes!(get_address))
}

/// Create a session
///
/// A player who hosts one that is not `dedicated` is `registered` in it from the start.
///
/// Errors: `already_in_session`, `limit_reached`, `session_full`, `maintenance`, `build_mismatch`.
#[utoipa::path(post, path = "/v1/sessions", tag = "sessions", params(Idempotent), request_body = CreateRequest,
    responses((status = 201, body = SessionDoc, headers(("ETag" = String), ("Location" = String)))))]
async fn create_session(call: Write, input: Input<(), CreateRequest>) -> Result {
    let options = JoinOptions::new(input.body.leave_current, input.body.with_party);
    let patch = verify_address(&call, input.body.clone().into());
    call.write(input, move |draft, caller, _| {
        let id = create::create(draft, caller, patch.as_ref().map_err(Clone::clone)?, options)?;
        WriteReply::session(draft, caller, id, ReplyShape::Created)
    })
    .await
}

/// Read a session
///
/// Its host and members get the member view, and anyone else the listing. With `--public-search`, a session that a search
/// would list needs no credential.
///
/// Errors: `session_not_found`.
#[utoipa::path(get, path = "/v1/sessions/{id}", tag = "sessions", params(Wait, Conditional), security((), ("bearer" = [])),
    responses((status = 200, body = SessionDoc)))]
async fn get_session(call: Call<Anyone>, input: Input<SessionId, Nothing, Wait>) -> Result {
    if !call.app.config.public_search {
        call.require_credential()?;
    }
    let (id, app, is_signed_in) = (input.path, call.app, call.require_credential().is_ok());
    let read = |state: &ViewState, caller: &Caller| {
        let session = state.get::<Session>(&id).filter(|session| is_signed_in || session.is_public());
        let session = session.ok_or_else(|| session_not_found(id, None))?;
        Ok(wire::Shown::new(session, session.require_visibility(caller)?).rendered())
    };
    let reply = call.poll(&input, input.query.wait, read, |_| vec![RecordKey::Session(id)]).await;
    if is_signed_in { explain_if_gone(app, id, reply).await } else { reply }
}

/// Adds to a `session_not_found` why the session went, if that is remembered.
pub(super) async fn explain_if_gone<T>(app: App, id: SessionId, result: Result<T>) -> Result<T> {
    match result {
        Err(refusal) if refusal.code == ErrorCode::SessionNotFound => {
            Err(session_not_found(id, Box::pin(app.node.store.get::<Tombstone>(&id)).await?.as_deref()))
        }
        result => result,
    }
}

/// Change a session's settings
///
/// For the host. Attribute maps are merged key by key, and seats move between public and private slots to fit.
///
/// Errors: `session_not_found`, `slots_in_use`, `limit_reached`.
#[utoipa::path(patch, path = "/v1/sessions/{id}", tag = "sessions", params(Idempotent, Guarded), request_body = SettingsPatch,
    responses((status = 200, body = SessionDoc, headers(("ETag" = String)))))]
async fn update_session(call: Write<OrSupport<SignedIn>>, input: Input<SessionId, SettingsPatch>) -> Result {
    let patch = verify_address(&call, input.body.clone());
    call.change(input, move |draft, caller, input| {
        input.check_if_match(draft, caller)?;
        lifecycle::update(draft, caller, input.path, patch.as_ref().map_err(Clone::clone)?)
    })
    .await
}

/// Destroy a session
///
/// For the host. It frees every seat.
///
/// Errors: `session_not_found`.
#[utoipa::path(delete, path = "/v1/sessions/{id}", tag = "sessions", params(Idempotent, Guarded),
    responses((status = 200, body = Destroyed)))]
async fn destroy_session(call: Write<Essential<SignedIn>>, input: Input<SessionId>) -> Result {
    call.write(input, |draft, caller, input| {
        input.check_if_match(draft, caller)?;
        lifecycle::destroy(draft, caller, input.path)?;
        Ok(Destroyed::reply(input.path))
    })
    .await
}

/// Start the match
///
/// For the host. Starting one that is in progress changes nothing.
///
/// Errors: `session_not_found`.
#[utoipa::path(post, path = "/v1/sessions/{id}/start", tag = "sessions", params(Idempotent),
    responses((status = 200, body = SessionDoc, headers(("ETag" = String)))))]
async fn start_session(call: Write, input: Input<SessionId>) -> Result {
    call.change(input, |draft, caller, input| lifecycle::start(draft, caller, input.path)).await
}

/// End the match
///
/// For the host. The session keeps its players, and can start again.
///
/// Errors: `session_not_found`, `invalid_state`.
#[utoipa::path(post, path = "/v1/sessions/{id}/end", tag = "sessions", params(Idempotent),
    responses((status = 200, body = SessionDoc, headers(("ETag" = String)))))]
async fn end_session(call: Write, input: Input<SessionId>) -> Result {
    call.change(input, |draft, caller, input| lifecycle::end(draft, caller, input.path)).await
}

#[derive(Serialize, ToSchema)]
struct Heartbeat {
    /// Seconds left of the caller's lease. A `registered` player has none, and gets `seat_ttl_secs` to pace by.
    #[schema(example = 30)]
    expires_in: u32,
    /// The session's, to tell whether it has changed.
    version: u64,
}

/// Renew a lease
///
/// Renews the host's lease, or a member's if it can be renewed. A backend key renews the host's.
///
/// Errors: `session_not_found`, `not_a_member`.
#[utoipa::path(post, path = "/v1/sessions/{id}/heartbeat", tag = "sessions", responses((status = 200, body = Heartbeat)))]
async fn heartbeat_session(
    call: Write<Essential<SignedIn>>,
    Input { path: id, .. }: Input<SessionId>,
) -> Result {
    let heartbeat = call.commit(move |draft, caller| {
        let left = heartbeats::heartbeat(draft, caller, id)?;
        let session = draft.session(id)?;
        Ok(Heartbeat { expires_in: left.unwrap_or(session.settings.seat_ttl_secs), version: session.version })
    });
    Ok(Reply::json(&heartbeat.await?))
}

#[derive(Serialize, ToSchema)]
struct OwnAddress {
    #[schema(example = "203.0.113.7")]
    ip: String,
    /// Send it as `address.proof` within 10 minutes.
    proof: String,
}

/// Learn your address
///
/// For a host that calls over IPv6 but plays on IPv4: call this over IPv4, and declare the `proof`.
#[utoipa::path(get, path = "/v1/address", tag = "sessions", responses((status = 200, body = OwnAddress)))]
async fn get_address(call: Call, _: Input) -> Result {
    let ip = call.caller.address()?;
    let proof = Signer::of(&call.app.node.view.read())?.proof(ip, &call.caller, call.app.node.now());
    Ok(Reply::json(&OwnAddress { ip: ip.to_string(), proof }))
}

/// Marks an address that the node can vouch for, which a rule can't know by itself.
/// A refusal is for the rule to pass on, since a retry must get its first reply though the proof has expired.
pub(super) fn verify_address<A, const CURRENT: bool>(
    call: &Call<A, CURRENT>,
    mut patch: SettingsPatch,
) -> Result<SettingsPatch> {
    let Some(Some(address)) = &mut patch.address else { return Ok(patch) };
    address.is_verified = call.app.config.trust_player_addresses;
    if let AddressRequest { proof: Some(proof), host: None, uri: None, port, .. } = address {
        let ip = Signer::of(&call.app.node.view.read())?
            .read_proof(proof, &call.caller, call.app.node.now())
            .ok_or_else(bad_proof)?;
        *address = AddressRequest {
            port: *port,
            host: Some(ip.to_string()),
            is_verified: true,
            ..AddressRequest::default()
        };
    }
    Ok(patch)
}

fn bad_proof() -> Refusal {
    ErrorCode::Forbidden
        .because("address.proof has expired or is not yours; get another from GET /v1/address")
        .field("address.proof")
}
