//! A match as it is remembered, and the ratings that come of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use super::{Host, MatchId, Name, PlayerId, SessionId, Time, Unknown};

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub id: MatchId,
    pub queue: Name,
    pub session_id: SessionId,
    /// The pool's server, which may report the result.
    pub server: Option<Host>,
    pub teams: Vec<Vec<PlayerId>>,
    pub never_joined: Vec<PlayerId>,
    pub result: Option<MatchResult>,
    pub created_at: Time,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Match {
    pub fn has_player(&self, player: &PlayerId) -> bool {
        self.teams.iter().any(|team| team.contains(player))
    }
}

/// Either `team_ranks` or `void`.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(example = json!({"team_ranks": [1, 2]}))]
pub struct MatchResult {
    /// One rank for each team, the lowest winning. Equal ranks are a draw.
    pub team_ranks: Option<Vec<u32>>,
    /// True to rate nobody.
    pub void: Option<bool>,
}

/// One player's ratings, by queue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ratings {
    pub queues: BTreeMap<Name, Rating>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rating {
    pub rating: f64,
    pub uncertainty: f64,
    pub matches: u32,
}

impl Rating {
    pub const NEWCOMER: Self = Self { rating: 1500.0, uncertainty: 500.0, matches: 0 };
}
