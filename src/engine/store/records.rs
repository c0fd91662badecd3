//! This module reads records: all the live ones to start a view, and cold ones as they are needed.

use std::sync::Arc;

use foldhash::HashMap;
use futures_util::TryStreamExt;
use sqlx::postgres::{PgArguments, PgRow};
use sqlx::query::Query;
use sqlx::{Executor, Postgres, Row};
use uuid::Uuid;

use super::{DedicatedConnection, Error, Position, Result, Store, format, in_time};
use crate::domain::{ColdRecord, Record, RecordKey, Records, Seat, SessionId, Tombstone};

/// How long a load waits for its next row, however long the whole of it takes.
const ROW_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(15);

/// Passes every live record to `each`, as of one instant, and returns where that is in the feed.
pub async fn load(
    connection: &mut DedicatedConnection,
    mut each: impl FnMut(RecordKey, Record),
) -> Result<Position> {
    let connection = tokio::time::timeout(ROW_TIMEOUT, connection.get()).await??;
    // This is one statement, so it reads one snapshot.
    let sql = "SELECT 'seat', session_id::text, format, doc FROM seats
               UNION ALL SELECT 'session', id::text, format, doc FROM sessions
               UNION ALL SELECT 'player', id, format, doc FROM players
               UNION ALL SELECT kind, id, format, doc FROM records WHERE kind = ANY ($1)
               UNION ALL (SELECT 'head', seq::text, format, stamp::text FROM feed WHERE (SELECT wait_until_durable())
                          ORDER BY feed.seq DESC LIMIT 1)";
    let live: Vec<&str> = RecordKey::KINDS.iter().filter(|(_, live)| *live).map(|(kind, _)| *kind).collect();
    let mut rows = connection.fetch(sqlx::query(sql).bind(live));

    let mut seats: HashMap<Uuid, Vec<Arc<Seat>>> = HashMap::default();
    let mut sessions = Vec::new();
    let mut head = Position::default();
    while let Some(row) = tokio::time::timeout(ROW_TIMEOUT, rows.try_next()).await?? {
        let (kind, id, doc): (&str, &str, &str) = (row.try_get(0)?, row.try_get(1)?, row.try_get(3)?);
        format::check(row.try_get(2)?)?;
        match kind {
            "head" => head = Position { seq: parse(id)?, stamp: parse(doc)? },
            "seat" => seats.entry(parse(id)?).or_default().push(format::seat(id, doc)?),
            _ => {
                let key = format::key(kind, id)?;
                match format::record(&key, doc)? {
                    Record::Session(session) => sessions.push(session),
                    record => each(key, record),
                }
            }
        }
    }
    sessions.sort_unstable_by_key(|session| (session.created_at, session.id));
    for mut session in sessions {
        let mut seats = seats.remove(&session.id.0).unwrap_or_default();
        seats.sort_unstable_by_key(|seat| seat.number);
        Arc::make_mut(&mut session).seats = seats;
        each(RecordKey::Session(session.id), Record::Session(session));
        tokio::task::coop::consume_budget().await;
    }
    Ok(head)
}

fn parse<T: std::str::FromStr<Err: std::fmt::Display>>(text: &str) -> Result<T> {
    text.parse().map_err(|error| format::unreadable(text, error))
}

/// Returns the cold records that exist among `keys`, and the position at which they did. That may not be durable yet.
pub(super) async fn fetch_latest(
    connection: &mut DedicatedConnection,
    keys: &[RecordKey],
) -> Result<(Records, Position)> {
    let sql = "SELECT place, format, doc, seq, stamp
               FROM (SELECT seq, stamp FROM feed ORDER BY seq DESC LIMIT 1) head LEFT JOIN read_records($1, $2) ON true";
    let rows = query_for(sql, keys).fetch_all(connection.executor().await?).await?;
    let head = rows.first().ok_or(Error::FeedPositionLost)?;
    Ok((decode(keys, &rows)?, Position { seq: head.try_get("seq")?, stamp: head.try_get("stamp")? }))
}

fn query_for(sql: &'static str, keys: &[RecordKey]) -> Query<'static, Postgres, PgArguments> {
    let (kinds, ids): (Vec<&str>, Vec<String>) = keys.iter().map(|key| (key.kind(), key.id())).unzip();
    sqlx::query(sql).bind(kinds).bind(ids)
}

fn decode(keys: &[RecordKey], rows: &[PgRow]) -> Result<Records> {
    let mut records = Records::default();
    for row in rows {
        let Some(place) = row.try_get::<Option<i64>, _>("place")? else { continue };
        format::check(row.try_get("format")?)?;
        let key = &keys[place as usize - 1];
        records.set(key.clone(), Some(format::record(key, row.try_get("doc")?)?));
    }
    Ok(records)
}

impl Store {
    /// Returns the cold records that exist among `keys`.
    pub async fn fetch(&self, keys: &[RecordKey]) -> Result<Records> {
        if keys.is_empty() {
            return Ok(Records::default());
        }
        let sql = "SELECT * FROM read_records($1, $2) WHERE (SELECT wait_until_durable())";
        decode(keys, &in_time(query_for(sql, keys).fetch_all(self.executor())).await?)
    }

    /// Returns the latest tombstones whose ids end in `end`, which holds only hex digits and dashes.
    pub async fn tombstones_ending_in(&self, end: &str, most: usize) -> Result<Vec<(SessionId, Tombstone)>> {
        let sql = "SELECT id, doc FROM (SELECT id, doc FROM records WHERE kind = 'tombstone' ORDER BY id DESC LIMIT 100000) latest
                   WHERE (SELECT wait_until_durable()) AND id LIKE '%' || $1 LIMIT $2";
        let rows: Vec<(String, String)> =
            in_time(sqlx::query_as(sql).bind(end).bind(most as i64).fetch_all(self.executor())).await?;
        let read = |(id, doc): (String, String)| {
            Ok((
                parse(&id)?,
                serde_json::from_str(&doc).map_err(|error| format::unreadable("a tombstone", error))?,
            ))
        };
        rows.into_iter().map(read).collect()
    }

    /// Fetches one cold record.
    pub async fn get<T: ColdRecord>(&self, id: &T::Id) -> Result<Option<Arc<T>>> {
        Ok(self.fetch(&[T::key(id)]).await?.get::<T>(id).cloned())
    }
}
