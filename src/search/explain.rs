//! Why a search does not list a session. It tells nothing that the session's listing does not show.

use std::mem::discriminant;

use serde::Serialize;
use utoipa::ToSchema;

use super::Query;
use super::field::Field;
use super::filter::{Filter, Test};
use super::query::Condition;
use crate::domain::{Session, Slot, Value, check};

/// One thing that keeps a session out of a search.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Reason {
    #[schema(inline)]
    pub code: ReasonCode,
    #[schema(example = "attributes.skill is the string \"1200\", not a number")]
    pub desc: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReasonCode {
    Gone,
    Stale,
    NotAdvertised,
    OtherType,
    OtherBuild,
    OtherNetwork,
    Full,
    Closed,
    Own,
    Filter,
}

impl ReasonCode {
    fn because(self, desc: impl Into<String>) -> Reason {
        Reason { code: self, desc: desc.into() }
    }
}

impl Query {
    /// Every reason that keeps `session` out of this search: none if it is listed.
    pub fn reasons(&self, session: Option<&Session>) -> Vec<Reason> {
        let Some(session) = session else {
            return vec![
                ReasonCode::Gone
                    .because("no session has this id: it was destroyed, expired or never existed"),
            ];
        };
        if session.settings.lan && self.network.is_some_and(|network| !session.reachable_from(network)) {
            return vec![unmet(Condition::Network, session)];
        }
        let failed = self.conditions.iter().filter(|(_, filter)| !filter.holds(session));
        // A session that is not on a LAN has no network, and its `Lan` condition says so.
        let failed = failed.filter(|(condition, _)| *condition != Condition::Network);
        let mut reasons: Vec<_> = failed.map(|(condition, _)| unmet(*condition, session)).collect();
        if self.own.contains(&session.id) {
            reasons.push(ReasonCode::Own.because("you host it or have a seat in it; include=own lists it"));
        }
        blame(&self.filter, true, session, &mut reasons);
        reasons
    }
}

fn unmet(condition: Condition, session: &Session) -> Reason {
    use ReasonCode::{Closed, Full, NotAdvertised, OtherBuild, OtherNetwork, OtherType, Stale};
    let settings = &session.settings;
    let closed = |why| Closed.because(format!("it is {why}; include=closed lists it"));
    match condition {
        Condition::Fresh => Stale.because("its host has stopped sending heartbeats"),
        Condition::Advertised if settings.advertise => {
            NotAdvertised.because("it is on standby, waiting for a match")
        }
        Condition::Advertised => NotAdvertised.because("its advertise is false"),
        Condition::Type => OtherType.because(format!("its type is {0}; search with type={0}", settings.kind)),
        Condition::Build => OtherBuild.because(match &settings.build {
            Some(build) => format!("its build is {build:?}"),
            None => "it has no build, and this search names one".into(),
        }),
        Condition::Lan if settings.lan => OtherNetwork.because("it is a lan session; search with lan=true"),
        Condition::Lan => OtherNetwork.because("it is not a lan session, and this search has lan=true"),
        Condition::Network => OtherNetwork.because("it is a lan session on another network"),
        Condition::Room(needed) => Full.because(format!(
            "its open_public_slots is {}, and this search needs {needed}; include=full lists it",
            session.open_slots(Slot::Public)
        )),
        Condition::Open => closed(session.closed_by_host().unwrap_or_default()),
        Condition::OpenToGuests => closed("closed to guests"),
        Condition::NoPassword => Closed.because("it has a password"),
    }
}

/// Adds the comparisons that keep `filter` from coming out as `wanted`.
fn blame(filter: &Filter, wanted: bool, session: &Session, reasons: &mut Vec<Reason>) {
    match filter {
        _ if filter.holds(session) == wanted => {}
        Filter::All(parts) | Filter::Any(parts) if parts.is_empty() => {
            reasons
                .push(ReasonCode::Filter.because("the filter has an empty group that no session can pass"));
        }
        Filter::All(parts) | Filter::Any(parts) => {
            parts.iter().for_each(|part| blame(part, wanted, session, reasons))
        }
        Filter::Not(inner) => blame(inner, !wanted, session, reasons),
        Filter::Compare(field, test) => {
            let needs = if wanted { "needs" } else { "excludes" };
            let desc = match field.read(session) {
                Some(actual) if let Some(other) = other_type(test, &actual) => {
                    format!("{field} is the {} {}, not a {other}", type_of(&actual), show(field, &actual))
                }
                actual => {
                    let actual = actual.map_or("not set".into(), |actual| show(field, &actual));
                    format!("{field} is {actual}, and the filter {needs} {field} {}", write(field, test))
                }
            };
            reasons.push(ReasonCode::Filter.because(desc));
        }
    }
}

/// The type that `test` looks for, if `actual` is not of it.
fn other_type(test: &Test, actual: &Value) -> Option<&'static str> {
    let operands = match test {
        Test::Exists => return None,
        Test::Contains { .. } => {
            return matches!(actual, Value::Bool(_) | Value::Number(_)).then_some("string or a list");
        }
        Test::OneOf(values) => values.as_slice(),
        Test::Order(_, bound) => std::slice::from_ref(bound),
    };
    let differs = operands.iter().all(|operand| discriminant(operand) != discriminant(actual));
    operands.first().filter(|_| differs).map(type_of)
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::Text(_) => "string",
        Value::List(_) => "list",
    }
}

fn write(field: &Field, test: &Test) -> String {
    match test {
        Test::Exists => "exists".into(),
        Test::OneOf(values) if let [only] = values.as_slice() => format!("= {}", show(field, only)),
        Test::OneOf(values) => format!("in {}", list(values.iter().map(|value| show(field, value)))),
        Test::Order(op, bound) => format!("{} {}", op.text(), show(field, bound)),
        Test::Contains { member, .. } => format!("contains {}", check::quoted(member)),
    }
}

/// A value, cut short enough to read.
fn show(field: &Field, value: &Value) -> String {
    match field.show(value) {
        Value::Text(text) => check::quoted(&text),
        Value::List(members) => list(members.iter().map(|member| check::quoted(member))),
        scalar => serde_json::to_string(&scalar).unwrap_or_default(),
    }
}

fn list(mut members: impl Iterator<Item = String>) -> String {
    let first = members.by_ref().take(8).collect::<Vec<_>>().join(", ");
    format!("[{first}{}]", if members.next().is_some() { ", …" } else { "" })
}
