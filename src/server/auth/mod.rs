//! This module tells who is calling, from a token or a key.

mod revocation;
mod signed;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::digest::{SHA256, digest};

pub use self::revocation::{RevocationCheck, check_not_banned};
pub use self::signed::{Grant, Grantor, Signer};
use crate::domain::{ApiKey, ErrorCode, Identity, Name, PlayerId, Refusal, Role, Time};
use crate::engine::view::ViewState;

/// Returns who holds `credential`. `admin_hash` is the [`ApiKey::hash`] of `--admin-key`.
pub fn identify(
    credential: &str,
    admin_hash: Option<&str>,
    state: &ViewState,
    now: Time,
) -> Result<(Identity, Option<RevocationCheck>), Refusal> {
    let hashes_to =
        |hash: &str| verify_slices_are_equal(ApiKey::hash(credential).as_bytes(), hash.as_bytes()).is_ok();
    let signer = Signer::of(state)?;
    if let Some((profile, grant)) = signer.read_token(credential, now).transpose()? {
        // A node that has no `--admin-key` of its own can't tell that the key was replaced.
        if let (Some(Grantor::Admin(minted_by)), Some(admin_hash)) = (&grant.grantor, admin_hash)
            && minted_by != signer.admin_key_fingerprint(admin_hash)
        {
            return Err(revocation::grantor_revoked());
        }
        revocation::check_grant(state, &profile.player_id, &grant, now)?;
        let revocation = RevocationCheck::Player(profile.player_id.clone(), grant);
        return Ok((Identity::Player(profile), Some(revocation)));
    }
    match ApiKey::id_in(credential).and_then(|id| state.get::<ApiKey>(&id)) {
        Some(key) if hashes_to(&key.hash) => {
            let identity = Identity::Key { name: key.name.clone(), role: key.role };
            key.is_valid(now)
                .then_some((identity, Some(RevocationCheck::Key(key.id))))
                .ok_or_else(revocation::key_revoked)
        }
        _ if admin_hash.is_some_and(hashes_to) => {
            Ok((Identity::Key { name: Name::ADMIN, role: Role::Admin }, None))
        }
        _ => Err(ErrorCode::Unauthenticated
            .because("that is not a token or key of this deployment, or the key was revoked; sign in again")),
    }
}

/// Returns the player that a device's secret stands for, in any deployment and for good.
pub fn guest_id(device_secret: &str) -> PlayerId {
    let hash = digest(&SHA256, format!("muster guest 1:{device_secret}").as_bytes());
    let bytes = hash.as_ref().first_chunk().copied().unwrap_or_default();
    uuid::Builder::from_custom_bytes(bytes).into_uuid().into()
}
