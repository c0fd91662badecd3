//! The feed: the latest commits, in order, from which every node keeps its view current.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Error, Line, Result, format};
use crate::domain::{Key, Record, Seat};

/// How many commits one query reads.
const PAGE: usize = 128;

/// A commit's place in the feed. The random stamp tells it from one at the same `seq` after a restore.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub seq: i64,
    pub stamp: i64,
}

pub struct Commit {
    pub after: Position,
    pub position: Position,
    pub changes: Vec<Change>,
}

pub struct Change {
    pub key: Key,
    /// `None` if it was deleted.
    pub record: Option<Record>,
    /// For a session that comes without its seats: those that it gained or changed, and the numbers it lost.
    pub seats: Option<(Vec<Arc<Seat>>, Vec<u64>)>,
}

/// One change to a live record, as the feed stores it.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry<'a> {
    #[serde(borrow)]
    pub kind: Cow<'a, str>,
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    #[serde(borrow)]
    pub doc: Option<&'a RawValue>,
    #[serde(borrow, default, skip_serializing_if = "Vec::is_empty")]
    pub seats: Vec<&'a RawValue>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub vacated: Vec<u64>,
}

/// The commits that follow `from`, and whether there may be more.
pub async fn read_feed(line: &mut Line, from: Position) -> Result<(Vec<Commit>, bool)> {
    let rows: Vec<(i64, i64, i16, Option<String>)> = sqlx::query_as("SELECT * FROM read_feed($1, $2)")
        .bind(from.seq)
        .bind(PAGE as i32)
        .fetch_all(line.connection().await?)
        .await?;
    if rows.first().is_none_or(|&(seq, stamp, ..)| Position { seq, stamp } != from) {
        return Err(Error::Adrift);
    }
    let commits = rows.iter().zip(&rows[1..]).map(|(before, (seq, stamp, format, changes))| {
        format::check(*format)?;
        Ok(Commit {
            after: Position { seq: before.0, stamp: before.1 },
            position: Position { seq: *seq, stamp: *stamp },
            changes: decode(changes.as_deref().unwrap_or_default())?,
        })
    });
    Ok((commits.collect::<Result<_>>()?, rows.len() == PAGE))
}

fn decode(changes: &str) -> Result<Vec<Change>> {
    let entries: Vec<Entry> =
        serde_json::from_str(changes).map_err(|error| format::unreadable("the feed", error))?;
    let mut changes = Vec::with_capacity(entries.len());
    for entry in entries {
        let Some(key) = format::key(&entry.kind, &entry.id)? else { continue };
        let record = entry.doc.map(|doc| format::record(&key, doc.get())).transpose()?;
        let seats =
            entry.seats.iter().map(|seat| format::seat(&entry.id, seat.get())).collect::<Result<_>>()?;
        changes.push(Change { key, record, seats: Some((seats, entry.vacated)) });
    }
    Ok(changes)
}
