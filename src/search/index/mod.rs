//! Every session, arranged for searching.
//!
//! Each session has a row, and each field that browsers use has a column. A search starts with the set of all
//! rows and narrows it, cheapest comparison first, so its total is a count of bits. Fields without a column
//! are read from the sessions that are left. Columns change only how fast an answer comes.

mod attributes;
mod best;
mod column;
mod dictionary;
mod facets;
mod narrow;
mod page;
mod reader;
mod rows;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use self::attributes::AttributeIndex;
use self::column::Column;
pub use self::facets::FacetCount;
use self::rows::{Row, Rows};
use super::Query;
use super::budget::Budget;
use super::field::Builtin::{self, *};
use super::field::Field;
use crate::domain::{Attributes, Refusal, Session, SessionId, Time};

/// The built-in fields that have a column, by what must change for them to.
const BY_ANYTHING: [Builtin; 8] =
    [State, Stale, Offered, Closed, Joinable, PlayerCount, OpenPublicSlots, VerifiedSeats];
const BY_HOST: [Builtin; 2] = [HostKind, HostId];
const BY_SETTINGS: [Builtin; 12] = [
    Type,
    Name,
    Build,
    Region,
    Instance,
    Lan,
    LanNetwork,
    Dedicated,
    Locked,
    AllowGuests,
    HasPassword,
    PublicSlots,
];

pub struct Index {
    rows: HashMap<SessionId, Row>,
    live: Rows,
    free: Vec<Row>,
    /// By row.
    sessions: Vec<Option<Arc<Session>>>,
    /// By row: what breaks ties, kept here so that ordering need not visit the sessions.
    births: Vec<(Time, SessionId)>,
    by_age: BTreeSet<(Time, Row)>,
    /// By built-in field.
    columns: Vec<Option<Column>>,
    attributes: AttributeIndex,
}

#[derive(Debug)]
pub struct Page {
    pub items: Vec<Arc<Session>>,
    /// The matches on all pages.
    pub total: usize,
    pub next_cursor: Option<String>,
    pub facets: Option<BTreeMap<String, Vec<FacetCount>>>,
    /// The work that it took.
    pub steps: usize,
}

impl Default for Index {
    fn default() -> Self {
        let indexed = [&BY_ANYTHING[..], &BY_HOST, &BY_SETTINGS].concat();
        Self {
            rows: HashMap::default(),
            live: Rows::default(),
            free: Vec::new(),
            sessions: Vec::new(),
            births: Vec::new(),
            by_age: BTreeSet::new(),
            columns: Builtin::ALL.iter().map(|field| indexed.contains(field).then(Column::default)).collect(),
            attributes: AttributeIndex::default(),
        }
    }
}

impl Index {
    /// Adds `session`, or replaces the one with its id.
    pub fn put(&mut self, session: Arc<Session>) {
        let row = self.rows.get(&session.id).copied().unwrap_or_else(|| self.add_row(&session));
        let old = self.sessions[row].replace(session.clone());
        let old = old.as_deref();
        if old.is_none_or(|old| old.created_at != session.created_at) {
            self.by_age.remove(&(self.births[row].0, row));
            self.by_age.insert((session.created_at, row));
            self.births[row] = (session.created_at, session.id);
        }
        self.write(row, &BY_ANYTHING, &session);
        if old.is_none_or(|old| (old.host.kind(), old.host.id()) != (session.host.kind(), session.host.id()))
        {
            self.write(row, &BY_HOST, &session);
        }
        if old.is_none_or(|old| {
            !Arc::ptr_eq(&old.settings, &session.settings) || old.network != session.network
        }) {
            self.write(row, &BY_SETTINGS, &session);
            let none = Attributes::default();
            let before = old.map_or(&none, |old| &old.settings.attributes);
            if *before != session.settings.attributes {
                self.update_attributes(row, before, &session.settings.attributes);
            }
        }
    }

    pub fn remove(&mut self, id: SessionId) {
        let Some(row) = self.rows.remove(&id) else { return };
        if let Some(old) = self.sessions[row].take() {
            self.update_attributes(row, &old.settings.attributes, &Attributes::default());
        }
        self.columns.iter_mut().flatten().for_each(|column| column.set(row, None));
        self.by_age.remove(&(self.births[row].0, row));
        self.live.remove(row);
        self.free.push(row);
    }

    /// In no particular order.
    pub fn sessions(&self) -> impl Iterator<Item = &Arc<Session>> {
        self.sessions.iter().flatten()
    }

    pub fn search(&self, query: &Query) -> Result<Page, Refusal> {
        let search = Search { index: self, budget: Budget::default() };
        let matches = search.matches(query)?;
        let total = matches.count();
        let (items, next_cursor) = search.page(query, &matches, total)?;
        let facets =
            query.facets.iter().map(|(name, field)| Ok((name.clone(), search.facet(field, &matches)?)));
        let facets =
            (!query.facets.is_empty()).then(|| facets.collect::<Result<_, Refusal>>()).transpose()?;
        Ok(Page { items, total, next_cursor, facets, steps: search.budget.spent() })
    }

    fn add_row(&mut self, session: &Session) -> Row {
        let row = self.free.pop().unwrap_or_else(|| {
            self.sessions.push(None);
            self.births.push((session.created_at, session.id));
            self.sessions.len() - 1
        });
        self.rows.insert(session.id, row);
        self.live.insert(row);
        row
    }

    fn write(&mut self, row: Row, fields: &[Builtin], session: &Session) {
        for &field in fields {
            if let Some(column) = &mut self.columns[field as usize] {
                column.set(row, field.read(session).as_ref());
            }
        }
    }

    fn update_attributes(&mut self, row: Row, old: &Attributes, new: &Attributes) {
        self.attributes.update(row, old, new, |row| &occupant(&self.sessions, row).settings.attributes);
    }

    fn session(&self, row: Row) -> &Arc<Session> {
        occupant(&self.sessions, row)
    }

    /// The column that `field` is read from. A ping is looked up by its session's region.
    fn column(&self, field: &Field) -> Option<&Column> {
        match field {
            Field::Builtin(field) => self.columns[*field as usize].as_ref(),
            Field::Attribute(key) => self.attributes.column(key),
            Field::Ping(_) => self.columns[Region as usize].as_ref(),
        }
    }
}

fn occupant(sessions: &[Option<Arc<Session>>], row: Row) -> &Arc<Session> {
    sessions[row].as_ref().expect("a row in any set has a session")
}

/// One search under way.
struct Search<'a> {
    index: &'a Index,
    budget: Budget,
}
