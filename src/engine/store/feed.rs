//! The feed is a replication log. It holds the latest commits in order, and every node keeps its view current from
//! it.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use uuid::Uuid;

use super::encoded::Encoded;
use super::{DedicatedConnection, Error, Result, format, in_time};
use crate::domain::{Payer, Record, RecordKey, Seat};

/// How many commits one query reads.
pub(super) const PAGE: usize = 128;

/// A node that dies while it loads keeps the feed from being pruned for this long.
const LONGEST_HOLD: Duration = Duration::from_mins(15);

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
    pub storage_charges: Vec<(Payer, u64)>,
}

pub struct Change {
    pub key: RecordKey,
    /// This is `None` if the record was deleted.
    pub record: Option<Record>,
    /// A session from the feed comes without its seats. This holds those that it gained or changed, and the
    /// numbers of those that it lost.
    pub seats: Option<(Vec<Arc<Seat>>, Vec<u64>)>,
}

/// One change to a live record, as the feed stores it.
#[derive(Deserialize)]
struct Entry<'a> {
    kind: &'a str,
    #[serde(borrow)]
    id: Cow<'a, str>,
    #[serde(borrow)]
    doc: Option<&'a RawValue>,
    #[serde(borrow)]
    seats: Vec<&'a RawValue>,
    vacated: Vec<u64>,
}

/// One commit, as the feed stores it.
#[derive(Deserialize)]
struct Payload<'a> {
    #[serde(borrow)]
    changes: Vec<Entry<'a>>,
    storage_charges: Vec<(Payer, u64)>,
}

/// Returns a commit's changes to live records, and its charges, as a JSON [`Payload`].
///
/// The documents are spliced in as text. Serde would parse each of them twice more, while every write waits.
pub(super) fn encode(changes: &[Encoded], storage_charges: &[(Payer, u64)]) -> Result<String> {
    let mut json = String::with_capacity(changes.len() * 1_024);
    json.push_str(r#"{"changes":["#);
    for (position, change) in changes.iter().filter(|change| change.key.is_live()).enumerate() {
        let (id, vacated) = (format::encode(&change.id)?, format::encode(&change.vacated)?);
        let seats = Vec::from_iter(change.seats.iter().map(|(_, doc)| doc.as_str())).join(",");
        json.extend([
            if position == 0 { "" } else { "," },
            r#"{"kind":""#,
            change.key.kind(),
            r#"","id":"#,
            &id,
        ]);
        json.extend([r#","doc":"#, change.doc.as_deref().unwrap_or("null")]);
        json.extend([r#","seats":["#, &seats, r#"],"vacated":"#, &vacated, "}"]);
    }
    json.extend([r#"],"storage_charges":"#, &format::encode(&storage_charges)?, "}"]);
    Ok(json)
}

/// A commit as the feed has it. It is decoded only if the view doesn't have it yet.
pub struct FeedEntry {
    pub after: Position,
    position: Position,
    format: i16,
    changes: String,
}

/// A row that `read_feed` or `read_commits` returns: its seq, stamp, format and changes.
pub(super) type FeedRow = (i64, i64, i16, Option<String>);

/// Returns the durable commits that follow `from`, and whether there may be more.
pub async fn read_feed(
    connection: &mut DedicatedConnection,
    from: Position,
) -> Result<(Vec<FeedEntry>, bool)> {
    let query = sqlx::query_as("SELECT * FROM read_feed($1, $2)").bind(from.seq).bind(PAGE as i32);
    let rows: Vec<FeedRow> = query.fetch_all(connection.executor().await?).await?;
    let more = rows.len() == PAGE;
    Ok((entries_after(from, rows).ok_or(Error::FeedPositionLost)?, more))
}

/// Returns the commits after the first row, or `None` if that row is not `from`.
pub(super) fn entries_after(
    from: Position,
    rows: impl IntoIterator<Item = FeedRow>,
) -> Option<Vec<FeedEntry>> {
    let mut rows =
        rows.into_iter().map(|(seq, stamp, format, changes)| (Position { seq, stamp }, format, changes));
    let mut last = rows.next().map(|(position, ..)| position).filter(|&first| first == from)?;
    let entries = rows.map(|(position, format, changes)| FeedEntry {
        after: std::mem::replace(&mut last, position),
        position,
        format,
        changes: changes.unwrap_or_default(),
    });
    Some(entries.collect())
}

/// Keeps the feed from here on from being pruned, so that a node can catch up however long it takes to load.
pub async fn hold_feed(connection: &mut DedicatedConnection, node: Uuid) -> Result<()> {
    let sql = "WITH forgotten AS (DELETE FROM feed_holds WHERE until < now() AND node <> $1)
               INSERT INTO feed_holds SELECT $1, max(seq), now() + make_interval(secs => $2) FROM feed
               ON CONFLICT (node) DO UPDATE SET seq = excluded.seq, until = excluded.until";
    let query = sqlx::query(sql).bind(node).bind(LONGEST_HOLD.as_secs_f64());
    in_time(async { Ok::<_, Error>(query.execute(connection.executor().await?).await?) }).await.map(drop)
}

pub async fn release_feed(connection: &mut DedicatedConnection, node: Uuid) -> Result<()> {
    let query = sqlx::query("DELETE FROM feed_holds WHERE node = $1").bind(node);
    in_time(query.execute(connection.executor().await?)).await.map(drop)
}

impl Change {
    /// Gives a session from the feed the seats that did not change. `old` is the record just before this change.
    pub fn complete(&mut self, old: Option<&Record>) {
        let (Some(Record::Session(session)), Some((mut seats, vacated))) =
            (&mut self.record, self.seats.take())
        else {
            return;
        };
        let session = Arc::make_mut(session);
        if let Some(Record::Session(old)) = old {
            seats.extend(
                old.seats.iter().filter(|seat| vacated.binary_search(&seat.number).is_err()).cloned(),
            );
            seats.sort_by_key(|seat| seat.number);
            if old.settings == session.settings {
                session.settings = old.settings.clone();
            }
        }
        session.seats = seats;
    }
}

impl FeedEntry {
    pub fn decode(&self) -> Result<Commit> {
        format::check(self.format)?;
        let Payload { changes: entries, storage_charges } =
            serde_json::from_str(&self.changes).map_err(|error| format::unreadable("the feed", error))?;
        let mut changes = Vec::with_capacity(entries.len());
        for entry in entries {
            let key = format::key(entry.kind, &entry.id)?;
            let record = entry.doc.map(|doc| format::record(&key, doc.get())).transpose()?;
            let seats =
                entry.seats.iter().map(|seat| format::seat(&entry.id, seat.get())).collect::<Result<_>>()?;
            changes.push(Change { key, record, seats: Some((seats, entry.vacated)) });
        }
        Ok(Commit { after: self.after, position: self.position, changes, storage_charges })
    }
}
