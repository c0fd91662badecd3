//! A queue's rules: which tickets may play together, and in what session.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use super::{Name, SettingsPatch};

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(example = json!({"teams": {"count": 2, "max_size": 5}, "skill": {"window": 100, "widen_per_sec": 10}}))]
pub struct QueueRules {
    pub teams: Teams,
    /// Ticket attributes that must be equal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub same: Vec<String>,
    /// Ticket attributes, each a list, that must have a value in common.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overlap: Vec<String>,
    pub skill: Option<SkillRule>,
    pub latency: Option<LatencyRule>,
    /// Seats that come free go to fitting tickets first. False by default.
    pub backfill: Option<bool>,
    /// True by default.
    pub allow_guests: Option<bool>,
    /// A ticket expires after this long, 300 by default.
    pub timeout_secs: Option<u32>,
    /// Play on a dedicated server from this pool. Without it the best-connected player hosts.
    pub pool: Option<Name>,
    /// Settings for the match's session.
    pub session: Option<SettingsPatch>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Teams {
    pub count: u32,
    /// The size that will do after `fill_secs`. `max_size` by default.
    pub min_size: Option<u32>,
    pub max_size: u32,
    /// How long the oldest ticket waits for full teams, 0 by default.
    pub fill_secs: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkillSource {
    /// Muster's own rating.
    #[default]
    Rating,
    /// The ticket's `attributes.skill`.
    Attribute,
}

/// The gap between a match's highest and lowest ticket is within the window of its oldest.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SkillRule {
    pub source: Option<SkillSource>,
    pub window: f64,
    pub widen_per_sec: Option<f64>,
    pub max_window: Option<f64>,
}

/// Some region is within every ticket's allowance.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LatencyRule {
    pub max_ms: u32,
    pub widen_per_sec: Option<f64>,
    pub limit_ms: Option<u32>,
}
