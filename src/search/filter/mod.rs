//! Filters: text and JSON are both read into one tree of comparisons.

mod comparison;
mod json;
mod text;

use serde_json::Value as Json;

pub use self::comparison::{Op, Test};
use super::digest::Digest;
use super::field::{Field, PingTable};
use crate::domain::{Code, Refusal, Session, limits};

#[derive(Clone, Debug)]
pub enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
    /// False for a session that lacks the field.
    Compare(Field, Test),
}

impl Filter {
    pub fn parse(sent: Option<&Json>, pings: Option<&PingTable>) -> Result<Self, Refusal> {
        let builder = Builder { pings, comparisons: 0 };
        match sent {
            None | Some(Json::Null) => Ok(Self::All(Vec::new())),
            Some(Json::String(text)) if text.trim_start().starts_with(['{', '[']) => {
                let json = serde_json::from_str(text).map_err(|error| {
                    invalid(format!("filter starts like JSON, but is not: {error}"))
                        .detail("position", error.column())
                })?;
                json::parse(&json, builder)
            }
            Some(Json::String(text)) => text::parse(text, builder),
            Some(json) => json::parse(json, builder),
        }
    }

    /// `All` or `Any` of `parts`, without needless groups, so that ways to write one filter give one tree.
    fn group(all: bool, parts: Vec<Self>) -> Self {
        let mut flat = Vec::with_capacity(parts.len());
        for part in parts {
            match (part, all) {
                (Self::All(inner), true) | (Self::Any(inner), false) => flat.extend(inner),
                (part, _) => flat.push(part),
            }
        }
        match flat.len() {
            1 => flat.remove(0),
            _ if all => Self::All(flat),
            _ => Self::Any(flat),
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn holds(&self, session: &Session) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(session)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(session)),
            Self::Not(inner) => !inner.holds(session),
            Self::Compare(field, test) => field.read(session).is_some_and(|value| test.passes(&value)),
        }
    }

    /// The same in whatever order the parts of a group are written.
    pub fn digest(&self) -> u64 {
        let sum = |parts: &[Self]| parts.iter().map(Self::digest).fold(0, u64::wrapping_add);
        let digest = Digest::default();
        match self {
            Self::All(parts) => digest.bytes("all").number(sum(parts)).0,
            Self::Any(parts) => digest.bytes("any").number(sum(parts)).0,
            Self::Not(inner) => digest.bytes("not").number(inner.digest()).0,
            Self::Compare(field, test) => test.digest(digest.field(field)).0,
        }
    }
}

fn invalid(desc: String) -> Refusal {
    Code::InvalidFilter.because(desc).field("filter")
}

/// What both parsers share: the caller's pings, and the limits. Its errors lack only a position.
struct Builder<'a> {
    pings: Option<&'a PingTable>,
    comparisons: usize,
}

impl Builder<'_> {
    /// Starts a comparison.
    fn field(&mut self, name: &str) -> Result<Field, String> {
        self.count()?;
        Field::named(name, self.pings)
    }

    fn count(&mut self) -> Result<(), String> {
        self.comparisons += 1;
        if self.comparisons > limits::FILTER_COMPARISONS {
            return Err(format!("a filter may have at most {} comparisons", limits::FILTER_COMPARISONS));
        }
        Ok(())
    }
}

/// The level inside a group that opens at `level`.
fn deeper(level: usize) -> Result<usize, String> {
    if level == limits::FILTER_LEVELS {
        return Err(format!("a filter may nest at most {} levels deep", limits::FILTER_LEVELS));
    }
    Ok(level + 1)
}
