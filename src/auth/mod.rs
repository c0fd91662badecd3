//! Telling who is calling, from a token or a key.

mod signed;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::digest::{SHA256, digest};

pub use self::signed::Signer;
use crate::domain::{ApiKey, Ban, Code, Name, PlayerId, Refusal, Role, Time, Who};
use crate::view::State;

/// Who holds `credential`. `admin_hash` is the [`ApiKey::hash`] of `--admin-key`.
pub fn identify(
    credential: &str,
    admin_hash: Option<&str>,
    state: &State,
    now: Time,
) -> Result<Who, Refusal> {
    let hashes_to =
        |hash: &str| verify_slices_are_equal(ApiKey::hash(credential).as_bytes(), hash.as_bytes()).is_ok();
    let token = Signer::of(state)?.read_token(credential, now);
    if let Some(profile) = token {
        let profile = profile?;
        check_ban(state, &profile.player_id, now)?;
        return Ok(Who::Player(profile));
    }
    match ApiKey::id_in(credential).and_then(|id| state.get::<ApiKey>(&id)) {
        Some(key) if hashes_to(&key.hash) => Ok(Who::Key { name: key.name.clone(), role: key.role }),
        _ if admin_hash.is_some_and(hashes_to) => Ok(Who::Key { name: Name::ADMIN, role: Role::Admin }),
        _ => Err(Code::Unauthenticated
            .because("that is not a token or key of this deployment, or the key was revoked; sign in again")),
    }
}

/// Refuses a banned player, and tells them why.
pub fn check_ban(state: &State, player: &PlayerId, now: Time) -> Result<(), Refusal> {
    let Some(ban) = state.get::<Ban>(player) else { return Ok(()) };
    ban.enforce(now).map_err(|refusal| match &ban.reason {
        Some(reason) => refusal.detail("reason", reason),
        None => refusal,
    })
}

/// The player that a device's secret stands for, in any deployment and for good.
pub fn guest_id(device_secret: &str) -> PlayerId {
    let hash = digest(&SHA256, format!("muster guest 1:{device_secret}").as_bytes());
    let bytes = hash.as_ref().first_chunk().copied().unwrap_or_default();
    uuid::Builder::from_custom_bytes(bytes).into_uuid().into()
}
