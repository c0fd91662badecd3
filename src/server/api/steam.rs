//! These routes are for the settings of Steam sign-in.

use serde::Serialize;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::openapi::Guarded;
use crate::domain::access::issuers::{self, SteamRequest};
use crate::domain::{ErrorCode, Refusal, Steam};
use crate::server::http::{Admin, Call, Configuration, Input, Reply, Result, Tag, Write};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(put_steam, get_steam, delete_steam))
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Steam)]
struct SteamDoc<'a> {
    app_ids: &'a [u32],
    identity: &'a str,
    api_url: &'a str,
    player_id_prefix: Option<&'a str>,
    #[schema(value_type = String)]
    etag: Tag,
}

fn show(steam: &Steam) -> Reply {
    let Steam { app_ids, identity, api_url, player_id_prefix, web_api_key: _ } = steam;
    let player_id_prefix = Some(player_id_prefix.as_str()).filter(|prefix| !prefix.is_empty());
    let etag = Tag::of(steam);
    etag.reply(&SteamDoc { app_ids, identity, api_url, player_id_prefix, etag })
}

fn not_set_up() -> Refusal {
    ErrorCode::NotFound.because("Steam sign-in is not set up; PUT /v1/steam does that")
}

/// Set up Steam sign-in
#[utoipa::path(put, path = "/v1/steam", tag = "access", params(Guarded), request_body = SteamRequest,
    responses((status = 200, body = SteamDoc, headers(("ETag" = String)))))]
async fn put_steam(call: Write<Admin>, input: Input<(), Configuration<SteamRequest>>) -> Result {
    call.commit(move |draft, _| {
        input.check_preconditions::<Steam>(draft, &Steam::NAME)?;
        Ok(show(&issuers::put_steam(draft, &input.body.0)?))
    })
    .await
}

/// Read the settings of Steam sign-in
///
/// Errors: `not_found`.
#[utoipa::path(get, path = "/v1/steam", tag = "access", responses((status = 200, body = SteamDoc, headers(("ETag" = String)))))]
async fn get_steam(call: Call<Admin>, _: Input) -> Result {
    Ok(show(call.state().get::<Steam>(&Steam::NAME).ok_or_else(not_set_up)?))
}

/// Turn Steam sign-in off
///
/// The tokens that it gave stop working.
///
/// Errors: `not_found`.
#[utoipa::path(delete, path = "/v1/steam", tag = "access", params(Guarded), responses((status = 200, body = SteamDoc, headers(("ETag" = String)))))]
async fn delete_steam(call: Write<Admin>, input: Input) -> Result {
    call.commit(move |draft, _| {
        input.check_preconditions::<Steam>(draft, &Steam::NAME)?;
        Ok(show(&*draft.remove::<Steam>(&Steam::NAME).map_err(|_| not_set_up())?))
    })
    .await
}
