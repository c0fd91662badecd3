//! The operators, and what each asks of a value.

use std::cmp::Ordering;
use std::mem::discriminant;

use super::super::digest::Digest;
use super::super::field::{Field, Kind};
use super::super::value::fold;
use super::Filter;
use crate::domain::{Value, limits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Eq,
    Ne,
    Lt,
    Lte,
    Gt,
    Gte,
    In,
    NotIn,
    Contains,
    Exists,
}

impl Op {
    /// Each operator with its name in JSON and in text.
    pub const ALL: [(Self, &str, &str); 10] = [
        (Self::Eq, "eq", "="),
        (Self::Ne, "ne", "!="),
        (Self::Lt, "lt", "<"),
        (Self::Lte, "lte", "<="),
        (Self::Gt, "gt", ">"),
        (Self::Gte, "gte", ">="),
        (Self::In, "in", "in"),
        (Self::NotIn, "not_in", "not in"),
        (Self::Contains, "contains", "contains"),
        (Self::Exists, "exists", "exists"),
    ];

    pub fn text(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    /// The comparison `field op operands`. `in` and `not in` take any number of operands, `exists` none, the rest one.
    pub(super) fn apply(self, field: Field, operands: Vec<Value>) -> Result<Filter, String> {
        if operands.len() > limits::FILTER_LIST_VALUES {
            return Err(format!("a list may have at most {} values", limits::FILTER_LIST_VALUES));
        }
        if operands.iter().any(|operand| matches!(operand, Value::Text(text) if text.contains('\0'))) {
            return Err("a string must not contain NUL".into());
        }
        let test = match (self, operands.as_slice()) {
            (Self::Exists, _) => Test::Exists,
            (Self::Contains, _) if matches!(field.kind(), Some(Kind::Bool | Kind::Number | Kind::Time)) => {
                return Err(format!("contains needs a string or a list, and {field} is neither"));
            }
            (Self::Contains, [Value::Text(text)]) => {
                Test::Contains { member: text.to_string(), part: fold(text) }
            }
            (Self::Contains, _) => return Err("contains must be followed by a string in quotes".into()),
            (Self::Lt | Self::Lte | Self::Gt | Self::Gte, [bound]) => {
                Test::Order(self, field.accept(bound.clone())?)
            }
            _ => {
                let mut values =
                    operands.into_iter().map(|value| field.accept(value)).collect::<Result<Vec<_>, _>>()?;
                values.sort_unstable();
                values.dedup();
                Test::OneOf(values)
            }
        };
        let comparison = Filter::Compare(field, test);
        Ok(if matches!(self, Self::Ne | Self::NotIn) { comparison.negated() } else { comparison })
    }
}

#[derive(Clone, Debug)]
pub enum Test {
    Exists,
    /// Equal to one of these, which are in order.
    OneOf(Vec<Value>),
    /// `<`, `<=`, `>` or `>=`.
    Order(Op, Value),
    /// A list with this `member`, or text that has this `part` once folded.
    Contains {
        member: String,
        part: String,
    },
}

impl Test {
    pub fn passes(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Exists, _) => true,
            (Self::OneOf(values), _) => values.binary_search(value).is_ok(),
            (Self::Order(op, bound), _) => {
                discriminant(value) == discriminant(bound)
                    && match value.cmp(bound) {
                        Ordering::Less => matches!(op, Op::Lt | Op::Lte),
                        Ordering::Equal => matches!(op, Op::Lte | Op::Gte),
                        Ordering::Greater => matches!(op, Op::Gt | Op::Gte),
                    }
            }
            (Self::Contains { part, .. }, Value::Text(text)) => {
                let folded = fold(text);
                part.len() <= folded.len() && folded.contains(part.as_str())
            }
            (Self::Contains { member, .. }, Value::List(members)) => {
                members.iter().any(|known| known == member)
            }
            (Self::Contains { .. }, _) => false,
        }
    }

    /// If it orders numbers: the nearest floats to the lowest and the highest that pass.
    pub fn range(&self) -> Option<(f64, f64)> {
        match self {
            Self::Order(Op::Gt | Op::Gte, Value::Number(low)) => Some((low.as_f64(), f64::INFINITY)),
            Self::Order(_, Value::Number(high)) => Some((f64::NEG_INFINITY, high.as_f64())),
            _ => None,
        }
    }

    /// What [`Self::passes`] costs, in a budget's steps.
    pub fn steps(&self, value: &Value) -> usize {
        match (self, value) {
            (Self::Contains { .. }, Value::Text(text)) => {
                70 + text.len() * if text.is_ascii() { 2 } else { 8 }
            }
            (Self::Contains { member, .. }, Value::List(members)) => {
                10 + members.len() * (4 + member.len() / 16)
            }
            (Self::OneOf(values), Value::Text(text)) => {
                (2 + values.len().max(1).ilog2() as usize) * (8 + text.len() / 16)
            }
            (_, Value::Text(text)) => 20 + text.len() / 16,
            _ => 30,
        }
    }

    pub(super) fn digest(&self, digest: Digest) -> Digest {
        match self {
            Self::Exists => digest.bytes("exists"),
            Self::OneOf(values) => values.iter().fold(digest.bytes("in"), Digest::value),
            Self::Order(op, bound) => digest.bytes(op.text()).value(bound),
            Self::Contains { member, .. } => digest.bytes("contains").bytes(member),
        }
    }
}
