//! Dedicated servers on standby.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::openapi::Idempotent;
use crate::domain::rules::pools;
use crate::domain::{Name, SessionId};
use crate::http::{Call, Input, Keyholder, Reply, Result, Write};
use crate::wire::{Items, SessionDoc};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(offer_session, withdraw_session)).routes(routes!(list_pools))
}

#[derive(Deserialize, ToSchema)]
#[schema(example = json!({"pool": "ranked"}))]
struct StandbyRequest {
    pool: Name,
}

/// Offer a session to a pool
///
/// For a trusted host. After a match this clears the seats, restores the settings that the match changed,
/// and makes the session `pending`.
///
/// Errors: `session_not_found`, `invalid_state`, `limit_reached`.
#[utoipa::path(post, path = "/v1/sessions/{id}/standby", tag = "matchmaking", params(Idempotent), request_body = StandbyRequest,
    responses((status = 200, body = SessionDoc, headers(("ETag" = String)))))]
async fn offer_session(call: Write, input: Input<SessionId, StandbyRequest>) -> Result {
    call.change(input, |draft, caller, input| pools::offer(draft, caller, input.path, &input.body.pool)).await
}

/// Take a session off standby
///
/// Errors: `session_not_found`, `invalid_state`.
#[utoipa::path(delete, path = "/v1/sessions/{id}/standby", tag = "matchmaking", params(Idempotent),
    responses((status = 200, body = SessionDoc, headers(("ETag" = String)))))]
async fn withdraw_session(call: Write, input: Input<SessionId>) -> Result {
    call.change(input, |draft, caller, input| pools::withdraw(draft, caller, input.path)).await
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
struct Pool {
    pool: Name,
    /// Absent for servers that have none, and for matches that will take any.
    region: Option<Name>,
    standby: usize,
    in_use: usize,
    /// Matches that would form now if a server were free.
    matches_waiting: usize,
}

/// List the pools
///
/// For any key: one item for each pool and region. It is the signal for an autoscaler.
#[utoipa::path(get, path = "/v1/pools", tag = "matchmaking", responses((status = 200, body = inline(Items<Pool>))))]
async fn list_pools(call: Call<Keyholder>, _: Input) -> Result {
    let report = call.app.matchmaker.next().outcome().await?;
    let mut counts: BTreeMap<(Name, Option<Name>), [usize; 3]> =
        report.matches_waiting.iter().map(|(place, &waiting)| (place.clone(), [0, 0, waiting])).collect();
    for session in call.state().matchmade_sessions() {
        if let Some(pool) = &session.pool {
            let [standby, in_use, _] =
                counts.entry((pool.name.clone(), session.settings.region.clone())).or_default();
            *standby += usize::from(pools::is_free(session));
            *in_use += usize::from(!session.on_standby());
        }
    }
    let pools = counts.into_iter().map(|((pool, region), [standby, in_use, matches_waiting])| Pool {
        pool,
        region,
        standby,
        in_use,
        matches_waiting,
    });
    Ok(Reply::json(&pools.collect::<Items<_>>()))
}
