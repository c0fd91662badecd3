//! This module reads events and the audit back.

use sqlx::AssertSqlSafe;

use super::{Result, Store, in_time};
use crate::domain::{AuditType, Name, PlayerId, SessionId};

/// An event's id, and its JSON.
pub type StoredEvent = (i64, String);

#[derive(Default)]
pub struct AuditFilter {
    pub actor: Option<Name>,
    pub kind: Option<AuditType>,
    pub subject: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Paging {
    /// The id of the last event of the page before.
    pub after: Option<i64>,
    pub newest_first: bool,
    pub limit: i64,
}

impl Paging {
    /// Returns the rest of a query over rows with an `id`, which takes [`Self::start`] as `$1` and the limit as `$2`.
    pub(super) fn clause(self) -> &'static str {
        if self.newest_first {
            "(SELECT wait_until_durable()) AND id < $1 ORDER BY id DESC LIMIT $2"
        } else {
            "(SELECT wait_until_durable()) AND id > $1 ORDER BY id LIMIT $2"
        }
    }

    pub(super) fn start(self) -> i64 {
        self.after.unwrap_or(if self.newest_first { i64::MAX } else { 0 })
    }
}

impl Store {
    /// Returns a session's events, or with `about` only those of one player and the session's end.
    pub async fn session_events(
        &self,
        session: SessionId,
        about: Option<&PlayerId>,
        paging: Paging,
    ) -> Result<Vec<StoredEvent>> {
        // A session's end is among its last events, so nobody's page has to look through all the others.
        let events = match about {
            None => "SELECT id, doc FROM events WHERE session_id = $3 AND $4::text IS NULL",
            Some(_) => {
                "SELECT id, doc FROM events WHERE session_id = $3 AND player_id = $4
                 UNION ALL
                 SELECT id, doc FROM (SELECT * FROM events WHERE session_id = $3 ORDER BY id DESC LIMIT 100) last
                 WHERE type = 'session.destroyed'"
            }
        };
        let sql = format!("SELECT id, doc FROM ({events}) events WHERE {}", paging.clause());
        let query = sqlx::query_as(AssertSqlSafe(sql)).bind(paging.start()).bind(paging.limit);
        in_time(query.bind(session.0).bind(about.map(PlayerId::canonical)).fetch_all(self.executor())).await
    }

    /// Returns a player's events, and what became of each session while they had a seat in it or hosted it.
    pub async fn player_events(&self, player: &PlayerId, paging: Paging) -> Result<Vec<StoredEvent>> {
        let sql = format!(
            "WITH stays AS (
                 SELECT session_id, type, id, lead(id, 1, 9223372036854775807) OVER (PARTITION BY session_id ORDER BY id) AS next_id
                 FROM events WHERE player_id = $3
                 AND type IN ('session.created', 'player.reserved', 'player.joined', 'player.registered', 'player.left')
             )
             SELECT id, doc FROM (
                 SELECT id, doc FROM events WHERE player_id = $3
                 UNION ALL
                 SELECT e.id, e.doc FROM stays JOIN events e ON e.session_id = stays.session_id AND e.id > stays.id AND e.id < next_id
                 WHERE stays.type <> 'player.left'
                 AND e.type IN ('session.started', 'session.ended', 'session.stale', 'session.revived', 'session.destroyed')
             ) events WHERE {}",
            paging.clause()
        );
        let query = sqlx::query_as(AssertSqlSafe(sql)).bind(paging.start()).bind(paging.limit);
        in_time(query.bind(player.canonical()).fetch_all(self.executor())).await
    }

    /// Returns the entries of the audit that pass a filter, each with its id.
    pub async fn audit(&self, filter: &AuditFilter, paging: Paging) -> Result<Vec<StoredEvent>> {
        let sql = format!(
            "SELECT id, doc FROM audit WHERE (actor = $3 OR $3 IS NULL) AND (type = $4 OR $4 IS NULL)
             AND (subject = $5 OR $5 IS NULL) AND {}",
            paging.clause()
        );
        // A statement that is not kept is planned for its values, and so uses the index of the filter that is set.
        let query =
            sqlx::query_as(AssertSqlSafe(sql)).persistent(false).bind(paging.start()).bind(paging.limit);
        let actor = filter.actor.as_ref().map(|actor| actor.canonical().to_string());
        in_time(
            query
                .bind(actor)
                .bind(filter.kind.map(AuditType::name))
                .bind(&filter.subject)
                .fetch_all(self.executor()),
        )
        .await
    }
}
