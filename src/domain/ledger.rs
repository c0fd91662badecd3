//! Small records that rules keep for one another.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use smol_str::{SmolStr, format_smolstr};
use utoipa::ToSchema;

use super::{Code, Host, Refusal, Session, SessionId, Time};

/// Another name for a session. As a record, it can't be taken by two nodes at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alias {
    pub session: SessionId,
}

impl Alias {
    pub fn of_code(code: &str) -> SmolStr {
        format_smolstr!("code:{code}")
    }

    pub fn of_instance(host: &Host, instance: &str) -> SmolStr {
        // The length keeps a host's id and an instance from running together.
        format_smolstr!("instance:{}:{instance}:{}", instance.len(), host.canonical())
    }

    /// Names the session that a quick-join search created last.
    pub fn of_search(fingerprint: u64) -> SmolStr {
        format_smolstr!("search:{fingerprint:016x}")
    }

    pub fn all_of(session: &Session) -> impl Iterator<Item = SmolStr> {
        let instance =
            session.settings.instance.as_ref().map(|instance| Self::of_instance(&session.host, instance));
        [session.code.as_deref().map(Self::of_code), instance, session.search.clone()].into_iter().flatten()
    }
}

/// How many sessions the players and community keys of one network host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub sessions: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Destroyed,
    Expired,
    Replaced,
    HostLeft,
}

/// What is kept of a session that is gone, for as long as its history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tombstone {
    pub reason: Fate,
    pub host: Host,
}

pub fn session_not_found(id: SessionId, tombstone: Option<&Tombstone>) -> Refusal {
    let Some(tombstone) = tombstone else {
        return Code::SessionNotFound.because(format!("there is no session {id}; search for another"));
    };
    let why = match tombstone.reason {
        Fate::Destroyed => "it was destroyed",
        Fate::Expired => "its host stopped sending heartbeats",
        Fate::Replaced => "its host created a new one with the same instance",
        Fate::HostLeft => "its host left",
    };
    Code::SessionNotFound.because(format!("session {id} is gone: {why}")).detail("reason", tombstone.reason)
}

/// The reply to a write, kept under its caller and `Idempotency-Key`.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    /// A keyed hash of the request, which may hold a password.
    pub request: String,
    pub at: Time,
    pub status: u16,
    pub etag: Option<u64>,
    pub location: Option<String>,
    pub body: String,
}
