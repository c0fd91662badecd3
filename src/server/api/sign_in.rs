//! These routes are for the ways for a player to get a token.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::domain::{
    ErrorCode, NamedIssuer, PlayerId, Profile, Refusal, Steam, TokenRevocation, check, limits,
};
use crate::server::auth::{self, Grantor, Signer};
use crate::server::http::{Backend, Call, Input, Reply, Result, SigningIn};

const DEFAULT_SECS: u32 = 3_600;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sign_in_as_guest))
        .routes(routes!(mint_token))
        .routes(routes!(exchange_id_token))
        .routes(routes!(sign_in_with_steam))
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
struct SignedIn {
    /// Send it as `Authorization: Bearer <token>`.
    #[schema(example = "mt1.WzE3OTgxOTY0MDAxMjMsIjc2NTYi.c2lnbmF0dXJl")]
    token: String,
    player_id: PlayerId,
    /// Seconds.
    #[schema(example = 3600)]
    expires_in: u32,
    /// For a guest: keep it, to be the same player next time.
    device_secret: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[schema(example = json!({"display_name": "Nightjar"}))]
struct GuestRequest {
    /// One secret always gives one player id. Without one, the reply makes one up.
    device_secret: Option<String>,
    display_name: Option<String>,
}

/// Sign in as a guest
///
/// Needs `--allow-guests`.
#[utoipa::path(post, path = "/v1/auth/guest", tag = "auth", request_body = Option<GuestRequest>, security(()),
    responses((status = 200, body = SignedIn)))]
async fn sign_in_as_guest(call: Call<SigningIn>, Input { body, .. }: Input<(), GuestRequest>) -> Result {
    if call.app.config.allow_guests != Some(true) {
        return Err(ErrorCode::Forbidden.because("this deployment does not allow guests; sign in with an account, or start Muster with --allow-guests"));
    }
    call.count_guest()?;
    check::text("device_secret", body.device_secret.as_deref(), limits::MESSAGE_CHARS)?;
    let secret = body.device_secret.unwrap_or_else(|| BASE64.encode(rand::random::<[u8; 24]>()));
    let profile = Profile { player_id: auth::guest_id(&secret), display_name: None, guest: true };
    check_not_banned(&call, &profile.player_id)?;
    Ok(Reply::json(&SignedIn {
        device_secret: Some(secret),
        ..sign(&call, profile, None, body.display_name, DEFAULT_SECS)?
    }))
}

#[derive(Deserialize, ToSchema)]
#[schema(example = json!({"player_id": "76561198000000001", "display_name": "Nightjar"}))]
struct TokenRequest {
    player_id: PlayerId,
    display_name: Option<String>,
    /// An hour by default.
    #[schema(minimum = 1, maximum = 2592000)]
    ttl_secs: Option<u32>,
}

/// Mint a player's token
///
/// For a backend key, once the studio's own service knows who the player is. The token dies with the key.
#[utoipa::path(post, path = "/v1/auth/token", tag = "auth", request_body = TokenRequest, responses((status = 200, body = SignedIn)))]
async fn mint_token(call: Call<Backend>, Input { body, .. }: Input<(), TokenRequest>) -> Result {
    let secs = check::range("ttl_secs", body.ttl_secs.unwrap_or(DEFAULT_SECS), 1..=limits::TOKEN_SECS)?;
    let profile = Profile { player_id: body.player_id, display_name: None, guest: false };
    Ok(Reply::json(&sign(&call, profile, Some(call.as_grantor()?), body.display_name, secs)?))
}

#[derive(Deserialize, ToSchema)]
#[schema(example = json!({"id_token": "eyJhbGciOiJSUzI1NiJ9.e30.c2ln"}))]
struct ExchangeRequest {
    /// An OpenID Connect ID token from a stored issuer.
    id_token: String,
    display_name: Option<String>,
}

/// Exchange an ID token
///
/// The player's id is the issuer's prefix plus `sub`.
#[utoipa::path(post, path = "/v1/auth/exchange", tag = "auth", request_body = ExchangeRequest, security(()),
    responses((status = 200, body = SignedIn)))]
async fn exchange_id_token(
    mut call: Call<SigningIn>,
    Input { body, .. }: Input<(), ExchangeRequest>,
) -> Result {
    let issuers: Vec<_> = call.state().all::<NamedIssuer>().cloned().collect();
    // One slow provider must not hold up everybody else who signs in from this address.
    call.give_up_turn();
    let (profile, issuer) = call.app.issuers.verify(&issuers, &body.id_token).await?;
    let own_prefix =
        issuers.iter().find(|each| each.name == issuer).map_or("", |issuer| issuer.settings.prefix());
    if let Some(steam) = call.state().get::<Steam>(&Steam::NAME) {
        check_not_claimed(&profile.player_id, own_prefix, &steam.player_id_prefix)?;
    }
    check_not_banned(&call, &profile.player_id)?;
    Ok(Reply::json(&sign(&call, profile, Some(Grantor::Issuer(issuer)), body.display_name, DEFAULT_SECS)?))
}

#[derive(Deserialize, ToSchema)]
#[schema(example = json!({"ticket": "14000000aabbccdd"}))]
struct SteamSignInRequest {
    /// The bytes from `GetAuthTicketForWebApi`, as hex.
    ticket: String,
    /// The first of the stored `app_ids` by default.
    app_id: Option<u32>,
    display_name: Option<String>,
}

/// Sign in with Steam
///
/// The player's id is their SteamID64, after any stored prefix.
#[utoipa::path(post, path = "/v1/auth/steam", tag = "auth", request_body = SteamSignInRequest, security(()),
    responses((status = 200, body = SignedIn)))]
async fn sign_in_with_steam(
    mut call: Call<SigningIn>,
    Input { body, .. }: Input<(), SteamSignInRequest>,
) -> Result {
    let steam = call.state().get::<Steam>(&Steam::NAME).cloned();
    let steam = steam.ok_or_else(|| {
        ErrorCode::Forbidden
            .because("this deployment has no Steam sign-in; an admin sets it up with PUT /v1/steam")
    })?;
    // A serializer that writes every field sends 0 for an app id that is not set.
    let app_id = body.app_id.filter(|&id| id != 0).or(steam.app_ids.first().copied()).unwrap_or_default();
    if !steam.app_ids.contains(&app_id) {
        return Err(Refusal::invalid(
            "app_id",
            format_args!("must be one of {:?}, got {app_id}", steam.app_ids),
        ));
    }
    let ticket = steam_ticket(&body.ticket)?;
    check::text("display_name", body.display_name.as_deref(), limits::TEXT_CHARS)?;

    call.give_up_turn();
    let attempt = call.take_steam_try().await?;
    let user = call
        .app
        .steam
        .verify(&steam, app_id, &ticket)
        .await
        .inspect_err(|refusal| attempt.count_if_wrong(refusal))?;
    let player_id = user.player_id;
    check_not_banned(&call, &player_id)?;
    let is_owner_banned = check_not_banned(&call, &user.owner_id).is_err();
    if user.is_banned_by_publisher || is_owner_banned {
        let why = if is_owner_banned {
            "plays a copy of the game whose owner is banned"
        } else {
            "is banned on Steam by the publisher"
        };
        return Err(ErrorCode::Banned
            .because(format!("player {player_id} {why}"))
            .detail("player_id", &player_id));
    }
    for issuer in call.state().all::<NamedIssuer>() {
        check_not_claimed(&player_id, &steam.player_id_prefix, issuer.settings.prefix())?;
    }
    let profile = Profile { player_id, display_name: None, guest: false };
    Ok(Reply::json(&sign(&call, profile, Some(Grantor::Steam), body.display_name, DEFAULT_SECS)?))
}

/// Returns a ticket's hex digits, so that one which can't be valid costs no call to Steam.
fn steam_ticket(sent: &str) -> Result<String> {
    // C#'s `BitConverter.ToString` puts dashes between the bytes.
    let digits: String = sent.trim().chars().filter(|&c| c != '-').collect();
    let has_right_length =
        (2..=2 * limits::STEAM_TICKET_BYTES).contains(&digits.len()) && digits.len().is_multiple_of(2);
    if has_right_length && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(digits);
    }
    let most = limits::STEAM_TICKET_BYTES;
    Err(Refusal::invalid(
        "ticket",
        format_args!("must be the up to {most} bytes from GetAuthTicketForWebApi, as hex"),
    ))
}

/// Refuses a player id that another provider's longer prefix fits too.
fn check_not_claimed(player: &PlayerId, own_prefix: &str, other_prefix: &str) -> Result<()> {
    if other_prefix.len() > own_prefix.len() && player.as_str().starts_with(other_prefix) {
        return Err(ErrorCode::Unauthenticated
            .because("that would name a player under another provider's player_id_prefix"));
    }
    Ok(())
}

fn check_not_banned(call: &Call<SigningIn>, player: &PlayerId) -> Result<()> {
    auth::check_not_banned(&*call.state(), player, call.app.node.now())
}

fn sign<A>(
    call: &Call<A>,
    mut profile: Profile,
    grantor: Option<Grantor>,
    display_name: Option<String>,
    secs: u32,
) -> Result<SignedIn> {
    check::text("display_name", display_name.as_deref(), limits::TEXT_CHARS)?;
    profile.display_name = display_name.map(Into::into).or(profile.display_name);
    call.app.node.signed_in.lock().insert(profile.player_id.clone());
    let state = call.state();
    let generation =
        state.get::<TokenRevocation>(&profile.player_id.fingerprint()).map_or(0, |last| last.generation);
    let token = Signer::of(&state)?.token(&profile, grantor, generation, call.app.node.now().plus_secs(secs));
    Ok(SignedIn { token, player_id: profile.player_id, expires_in: secs, device_secret: None })
}
