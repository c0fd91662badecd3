//! Whether a caller who was let in still may be: a ban or a revocation can come while their request is under way.

use crate::domain::{ApiKey, Ban, Code, Draft, Key, KeyId, PlayerId, Refusal, Time};
use crate::view::State;

/// What could shut a caller out. `--admin-key` has none.
#[derive(Clone)]
pub enum Standing {
    Player(PlayerId),
    Key(KeyId),
}

impl Standing {
    /// The record whose change would.
    pub fn record(&self) -> Key {
        match self {
            Self::Player(player) => Key::Ban(player.clone()),
            Self::Key(id) => Key::ApiKey(*id),
        }
    }

    pub fn check(&self, state: &State, now: Time) -> Result<(), Refusal> {
        match self {
            Self::Player(player) => state.get::<Ban>(player).map_or(Ok(()), |ban| ban.enforce(now)),
            Self::Key(id) => state.get::<ApiKey>(id).map(drop).ok_or_else(revoked),
        }
    }

    /// The same within a commit, which then fails if the record has changed.
    pub fn check_in(&self, draft: &mut Draft) -> Result<(), Refusal> {
        match self {
            Self::Player(player) => draft.get::<Ban>(player).map_or(Ok(()), |ban| ban.enforce(draft.now())),
            Self::Key(id) => draft.get::<ApiKey>(id).map(drop).ok_or_else(revoked),
        }
    }
}

fn revoked() -> Refusal {
    Code::Unauthenticated.because("the key has been revoked; use another")
}
