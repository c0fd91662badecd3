//! This module commits batches to Postgres, through the functions in `functions/commit.sql`.

use foldhash::HashMap;
use futures_util::TryStreamExt;
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Executor, FromRow, Postgres, QueryBuilder, Row};
use uuid::Uuid;

use super::commit_log::Verdict;
use super::encoded::Encoded;
use super::feed::{self, FeedRow};
use super::leases::CLOCK_STEP_MS;
use super::warnings::unless_warned;
use super::{Batch, CommitLog, DedicatedConnection, FeedEntry, Outcome, Position, Result, format, records};
use crate::domain::{Lease, RecordKey, Records};
use crate::engine::sabotage;

/// glibc hands freed memory back to the kernel until a process has once freed a large block. Postgres would then fault in
/// the memory for each batch afresh, which takes a tenth of its time.
const KEEP_MEMORY_BETWEEN_COMMITS: &str = "SELECT octet_length(repeat(' ', 8000000))";

pub struct PostgresLog {
    connection: DedicatedConnection,
    /// Whether this connection has been made ready for commits.
    is_prepared: bool,
    has_turn: bool,
}

impl PostgresLog {
    pub fn new(connection: DedicatedConnection) -> Self {
        Self { connection, is_prepared: false, has_turn: false }
    }

    async fn commit_in_one_statement(&mut self, batch: &Batch) -> Result<Verdict> {
        if !self.is_prepared {
            let sql = format!("{KEEP_MEMORY_BETWEEN_COMMITS}, wait_for_overdue_tick()");
            self.connection.get().await?.execute(AssertSqlSafe(sql)).await?;
            self.is_prepared = true;
        }
        let mut call = with_arguments("CALL commit_batch(", batch)?;
        call.push(", most_missed => ").push_bind(feed::PAGE as i32).push(")");
        let row = unless_warned(call.build().fetch_one(self.connection.get().await?)).await?;

        let (seqs, stamps): (Vec<i64>, Vec<i64>) = (row.try_get("seqs")?, row.try_get("stamps")?);
        let (formats, changes): (Vec<i16>, Vec<Option<String>>) =
            (row.try_get("formats")?, row.try_get("changes")?);
        let rows = seqs.into_iter().zip(stamps).zip(formats).zip(changes);
        let rows = rows.map(|(((seq, stamp), format), changes)| (seq, stamp, format, changes));
        let missed = feed::entries_after(batch.basis.seen[0], rows).unwrap_or_default();
        Ok(Verdict { outcome: outcome(&row)?, missed, durable_seq: row.try_get("durable_seq")? })
    }

    async fn commit_in_turn(&mut self, batch: &Batch) -> Result<Verdict> {
        let mut call = with_arguments("SELECT * FROM store_batch(", batch)?;
        let connection = self.connection.get().await?;
        let outcome = outcome(&call.push(")").build().fetch_one(&mut *connection).await?)?;
        if let Outcome::Stored { head, .. } = outcome {
            // Any error within the turn has ended it at once, so the first `COMMIT` is never a rollback in disguise.
            let seq = head.seq + i64::from(!batch.changes().records.is_empty());
            let step_ms = clock_step_ms();
            let sql = format!(
                "COMMIT; BEGIN ISOLATION LEVEL READ COMMITTED; SELECT mark_durable({seq}, {step_ms}); COMMIT"
            );
            unless_warned(connection.execute(AssertSqlSafe(sql))).await?;
            self.has_turn = false;
        }
        Ok(Verdict { outcome, missed: Vec::new(), durable_seq: 0 })
    }
}

impl CommitLog for PostgresLog {
    async fn fetch(&mut self, keys: &[RecordKey]) -> Result<(Records, Position)> {
        records::fetch_latest(&mut self.connection, keys).await
    }

    async fn lease_time_left(&mut self, leases: &[Lease]) -> Result<HashMap<Lease, i64>> {
        super::lease_time_left(&mut self.connection, leases).await
    }

    async fn commit(&mut self, batch: &Batch) -> Result<Verdict> {
        if self.has_turn {
            self.commit_in_turn(batch).await
        } else {
            self.commit_in_one_statement(batch).await
        }
    }

    async fn take_turn(&mut self, from: Position) -> Result<Option<Vec<FeedEntry>>> {
        // A node that freezes while Postgres is sending to it is not idle, so it takes a timeout of its own.
        let sql = format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL tcp_user_timeout = 1000; SELECT take_turn();
             SELECT * FROM read_commits({}, {}, {})",
            from.seq,
            i64::MAX,
            feed::PAGE
        );
        let connection = self.connection.get().await?;
        let rows: Vec<PgRow> = connection.fetch(AssertSqlSafe(sql)).try_collect().await?;
        // The first row is what `take_turn` returned.
        let rows: Vec<FeedRow> = rows.iter().skip(1).map(FromRow::from_row).collect::<sqlx::Result<_>>()?;
        let missed = if rows.len() < feed::PAGE { feed::entries_after(from, rows) } else { None };
        self.has_turn = missed.is_some();
        if !self.has_turn {
            connection.execute("ROLLBACK").await?;
        }
        Ok(missed)
    }

    fn disconnect(&mut self) {
        self.connection.disconnect();
        (self.is_prepared, self.has_turn) = (false, false);
    }
}

fn outcome(row: &PgRow) -> Result<Outcome> {
    Ok(match row.try_get("outcome")? {
        "stored" => Outcome::Stored {
            head: Position { seq: row.try_get("head_seq")?, stamp: row.try_get("head_stamp")? },
            service_ms: row.try_get("clock_ms")?,
            wall_clock: row.try_get("wall_clock")?,
        },
        "conflict" => {
            let running: Vec<String> = row.try_get("running")?;
            Outcome::Conflict { running: running.iter().filter_map(|lease| Lease::parse(lease)).collect() }
        }
        "present" => Outcome::Present,
        _ => Outcome::BasisLost,
    })
}

fn clock_step_ms() -> i64 {
    if sabotage::disables("clock") { 86_400_000 } else { CLOCK_STEP_MS }
}

/// Adds `name => ROW($1, $2, …)` to a call, unless its first column is empty. Reading an empty array costs Postgres as much
/// as reading a short one, and most batches change only a few tables.
macro_rules! push_row {
    ($call:ident, $name:literal: $first:expr, $($column:expr),+) => {{
        let first = $first;
        if !first.is_empty() {
            let mut columns = $call.push(concat!(", ", $name, " => ROW(")).separated(", ");
            columns.push_bind(first);
            $(columns.push_bind($column);)+
            $call.push(")");
        }
    }};
}

/// Begins a call with the arguments that `commit_batch` and `store_batch` share.
fn with_arguments(start: &str, batch: &Batch) -> Result<QueryBuilder<Postgres>> {
    let (changes, encoded) = (batch.changes(), batch.encode_records()?);
    let mut rows = Rows::default();
    encoded.iter().for_each(|record| rows.add(record));
    let Rows { sessions, seats, players, records } = rows;
    let seen: (Vec<i64>, Vec<i64>) = batch.basis.seen.iter().map(|seen| (seen.seq, seen.stamp)).unzip();
    let absent: (Vec<&str>, Vec<String>) =
        batch.basis.absent.iter().map(|key| (key.kind(), key.id())).unzip();
    let lapsed: Vec<String> = changes.lapsed.iter().map(Lease::to_string).collect();
    let leases: (Vec<String>, Vec<Option<i64>>) =
        changes.leases.iter().map(|(lease, ms)| (lease.to_string(), *ms)).unzip();
    let event_docs = changes.events.iter().map(format::encode).collect::<Result<Vec<_>>>()?;
    let events: (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = (changes.events.iter().zip(&event_docs))
        .map(|(event, doc)| {
            let player = event.player_id.as_ref().map(|id| id.canonical());
            (event.kind.name(), event.session_id.map(|id| id.0), player, doc.as_str())
        })
        .collect();
    let audit_docs = changes.audit.iter().map(format::encode).collect::<Result<Vec<_>>>()?;
    let audit: (Vec<_>, Vec<_>, Vec<_>) = changes
        .audit
        .iter()
        .map(|entry| (entry.actor.canonical().to_string(), entry.kind.name(), entry.subject.as_str()))
        .collect();

    let mut call = QueryBuilder::new(start);
    call.push("step_ms => ").push_bind(clock_step_ms());
    push_row!(call, "basis": seen.0, seen.1, batch.read_keys(), lapsed, absent.0, absent.1);
    if !encoded.is_empty() {
        let feed = feed::encode(&encoded, &changes.storage_charges)?;
        let mut columns = call.push(", new_feed => ROW(").separated(", ");
        columns
            .push_bind(batch.stamp)
            .push_bind(batch.written_keys(&encoded))
            .push_bind(format::FORMAT)
            .push_bind(feed);
        call.push(")");
    }
    push_row!(call, "new_sessions": sessions.0, sessions.1, sessions.2, sessions.3);
    push_row!(call, "new_seats": seats.0, seats.1, seats.2, seats.3, seats.4);
    push_row!(call, "new_players": players.0, players.1);
    push_row!(call, "new_records": records.0, records.1, records.2);
    push_row!(call, "new_leases": leases.0, leases.1);
    push_row!(call, "new_events": events.0, events.1, events.2, events.3);
    push_row!(call, "new_audit": audit.0, audit.1, audit.2, audit_docs);
    Ok(call)
}

/// The rows for each table of records, as an array for each column.
#[derive(Default)]
struct Rows<'a> {
    sessions: (Vec<Uuid>, Vec<i32>, Vec<i32>, Docs<'a>),
    seats: SeatColumns<'a>,
    players: (Vec<&'a str>, Docs<'a>),
    records: (Vec<&'a str>, Vec<&'a str>, Docs<'a>),
}

/// `None` deletes the row.
type Docs<'a> = Vec<Option<&'a str>>;
type SeatColumns<'a> = (Vec<Uuid>, Vec<i64>, Vec<Option<String>>, Vec<Option<String>>, Docs<'a>);

impl<'a> Rows<'a> {
    fn add(&mut self, record: &'a Encoded) {
        let doc = record.doc.as_deref();
        match record.key {
            RecordKey::Session(id) => {
                let (seats, slots) =
                    record.session.map_or((0, 0), |it| (it.seats.len(), it.settings.slots()));
                self.sessions.extend([(id.0, seats as i32, slots as i32, doc)]);
                self.seats
                    .extend(record.vacated.iter().map(|&number| (id.0, number as i64, None, None, None)));
                self.seats.extend(record.seats.iter().map(|(seat, doc)| {
                    let member_of = record
                        .session
                        .filter(|_| seat.is_member())
                        .map(|session| session.settings.kind.canonical().into());
                    (
                        id.0,
                        seat.number as i64,
                        Some(seat.player_id.canonical()),
                        member_of,
                        Some(doc.as_str()),
                    )
                }));
            }
            RecordKey::Player(_) => self.players.extend([(record.id.as_str(), doc)]),
            key => self.records.extend([(key.kind(), record.id.as_str(), doc)]),
        }
    }
}
