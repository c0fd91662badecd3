//! The part of a ticket that must be equal throughout a match, as a key for hash maps.

use std::hash::{Hash, Hasher};

use crate::domain::{Attributes, Number, QueueRules, Ticket, Value};

/// A build, and the attributes that `same` names.
#[derive(Clone, Copy)]
pub struct Kin<'a> {
    pub build: Option<&'a str>,
    pub attributes: &'a Attributes,
    pub same: &'a [String],
}

impl<'a> Kin<'a> {
    pub fn of(rules: &'a QueueRules, ticket: &'a Ticket) -> Self {
        Self { build: ticket.build.as_deref(), attributes: &ticket.attributes, same: &rules.same }
    }

    pub fn values(self) -> impl Iterator<Item = Option<&'a Value>> {
        self.same.iter().map(move |key| self.attributes.get(key))
    }
}

impl PartialEq for Kin<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.build == other.build && self.values().eq(other.values())
    }
}

impl Eq for Kin<'_> {}

impl Hash for Kin<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.build.hash(state);
        for value in self.values().flatten() {
            match value {
                Value::Bool(flag) => flag.hash(state),
                Value::Text(text) => text.hash(state),
                Value::List(texts) => texts.hash(state),
                // `4` equals `4.0`, so whole numbers hash alike however they were written.
                Value::Number(number) => match *number {
                    Number::Signed(whole) => i128::from(whole).hash(state),
                    Number::Unsigned(whole) => i128::from(whole).hash(state),
                    Number::Float(float) if float.fract() == 0.0 && float.abs() < 1e20 => {
                        (float as i128).hash(state);
                    }
                    Number::Float(float) => float.to_bits().hash(state),
                },
            }
        }
    }
}
