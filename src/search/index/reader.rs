//! Reading one field of many rows, from its column if it has one, and paying for it.

use std::borrow::Cow;

use super::super::field::{Builtin, Field, Kind};
use super::super::value::integer;
use super::Search;
use super::column::Column;
use super::rows::Row;
use crate::domain::{Session, Value};

pub struct Reader<'a> {
    search: &'a Search<'a>,
    field: &'a Field,
    pub column: Option<&'a Column>,
}

impl<'a> Reader<'a> {
    pub fn new(search: &'a Search<'a>, field: &'a Field) -> Self {
        Self { search, field, column: search.index.column(field) }
    }

    pub fn read(&self, row: Row) -> Option<Cow<'a, Value>> {
        let Search { index, budget } = self.search;
        match (self.column, self.field) {
            (Some(column), _) => self.through(column.get(row)?).map(Cow::Borrowed),
            (None, Field::Builtin(Builtin::CreatedAt)) => {
                Some(Cow::Owned(integer(index.births[row].0.millis())))
            }
            (None, field) => {
                budget.spend(steps(field, index.session(row)));
                field.read(index.session(row))
            }
        }
    }

    /// The field's value, given its column's.
    pub fn through(&self, stored: &'a Value) -> Option<&'a Value> {
        if let Field::Ping(pings) = self.field {
            self.search.budget.spend(40);
            return pings.get(stored);
        }
        Some(stored)
    }
}

/// What it costs to read `field` from a session, which is seldom in the processor's cache.
fn steps(field: &Field, session: &Session) -> usize {
    match field {
        Field::Attribute(key) => 200 + session.settings.attributes.iter().size_hint().0 * (4 + key.len() / 2),
        Field::Builtin(Builtin::OpenPrivateSlots) => 100 + session.seats.len() * 30,
        _ if field.kind() == Some(Kind::Id) => 200,
        _ => 100,
    }
}
