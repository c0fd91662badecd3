//! This module checks that a caller who was let in still has access. A ban or a revocation can come while their
//! request is under way.

use super::{Grant, Grantor};
use crate::domain::{
    ApiKey, Ban, Draft, ErrorCode, KeyId, LiveRecord, NamedIssuer, PlayerId, RecordKey, Refusal, Secret,
    Steam, Time, TokenRevocation,
};
use crate::engine::view::ViewState;

/// What could shut a caller out. `--admin-key` has none.
#[derive(Clone)]
pub enum RevocationCheck {
    Player(PlayerId, Grant),
    Key(KeyId),
}

/// The same check reads the view as a request comes in, and a draft within its commit.
pub trait ReadRecords {
    fn read<T: LiveRecord, R>(&mut self, id: &T::Id, look: impl FnOnce(&T) -> R) -> Option<R>;

    fn has<T: LiveRecord>(&mut self, id: &T::Id, test: impl FnOnce(&T) -> bool) -> bool {
        self.read(id, test) == Some(true)
    }
}

impl ReadRecords for &ViewState {
    fn read<T: LiveRecord, R>(&mut self, id: &T::Id, look: impl FnOnce(&T) -> R) -> Option<R> {
        self.get::<T>(id).map(|record| look(record))
    }
}

impl ReadRecords for &mut Draft<'_> {
    fn read<T: LiveRecord, R>(&mut self, id: &T::Id, look: impl FnOnce(&T) -> R) -> Option<R> {
        self.get::<T>(id).map(|record| look(&record))
    }
}

impl RevocationCheck {
    pub fn key_id(&self) -> Option<KeyId> {
        if let Self::Key(id) = self { Some(*id) } else { None }
    }

    /// Returns the records whose change would revoke this caller's access.
    pub fn records(&self) -> Vec<RecordKey> {
        let (player, grant) = match self {
            Self::Player(player, grant) => (player, grant),
            Self::Key(id) => return vec![RecordKey::ApiKey(*id)],
        };
        let grantor = match &grant.grantor {
            Some(Grantor::Key(id)) => Some(RecordKey::ApiKey(*id)),
            Some(Grantor::Issuer(name)) => Some(RecordKey::NamedIssuer(name.clone())),
            Some(Grantor::Steam) => Some(RecordKey::Steam(Steam::NAME)),
            Some(Grantor::Admin(_)) | None => None,
        };
        let own = [RecordKey::Ban(player.clone()), RecordKey::TokenRevocation(player.fingerprint())];
        own.into_iter().chain([RecordKey::Secret(Secret::NAME)]).chain(grantor).collect()
    }

    pub fn check(&self, state: &ViewState, now: Time) -> Result<(), Refusal> {
        self.check_with(state, now)
    }

    /// Makes the same check within a commit, which then fails if one of the records has changed.
    pub fn check_in(&self, draft: &mut Draft) -> Result<(), Refusal> {
        let now = draft.now();
        self.check_with(draft, now)
    }

    fn check_with(&self, mut records: impl ReadRecords, now: Time) -> Result<(), Refusal> {
        match self {
            Self::Key(id) if records.has(id, |key: &ApiKey| key.is_valid(now)) => Ok(()),
            Self::Key(_) => Err(key_revoked()),
            Self::Player(player, grant) => {
                let accepts_it =
                    |secret: &Secret| secret.accepted_keys(now).any(|key| key.serial == grant.secret_serial);
                if !records.has(&Secret::NAME, accepts_it) {
                    return Err(token_revoked());
                }
                check_grant(records, player, grant, now)
            }
        }
    }
}

/// Checks all that a token stands on but its signature.
pub(super) fn check_grant(
    mut records: impl ReadRecords,
    player: &PlayerId,
    grant: &Grant,
    now: Time,
) -> Result<(), Refusal> {
    let is_granted = match &grant.grantor {
        Some(Grantor::Key(id)) => records.has(id, |key: &ApiKey| key.is_valid(now)),
        Some(Grantor::Issuer(name)) => records.has(name, |_: &NamedIssuer| true),
        Some(Grantor::Steam) => records.has(&Steam::NAME, |_: &Steam| true),
        Some(Grantor::Admin(_)) | None => true,
    };
    if !is_granted {
        return Err(grantor_revoked());
    }
    if records
        .has(&player.fingerprint(), |revocation: &TokenRevocation| grant.generation < revocation.generation)
    {
        return Err(token_revoked());
    }
    check_not_banned(records, player, now)
}

pub fn check_not_banned(mut records: impl ReadRecords, player: &PlayerId, now: Time) -> Result<(), Refusal> {
    records.read(player, |ban: &Ban| ban.enforce(now)).unwrap_or(Ok(()))
}

pub(super) fn key_revoked() -> Refusal {
    ErrorCode::Unauthenticated.because("the key has expired or been revoked; use another")
}

fn token_revoked() -> Refusal {
    ErrorCode::Unauthenticated.because("the token has been revoked; sign in again")
}

pub(super) fn grantor_revoked() -> Refusal {
    ErrorCode::Unauthenticated
        .because("the key or issuer that this token came from is no longer trusted; sign in again")
}
