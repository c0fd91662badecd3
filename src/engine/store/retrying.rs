//! This module sends a statement again when Postgres has undone it for running into another.
//!
//! That happens only where a database's default isolation is stricter than read committed. Choosing the level would take a
//! session setting, which a pooler does not keep, or a transaction around each statement, whose locks a frozen node would hold.

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use sqlx::postgres::{PgQueryResult, PgRow, PgStatement, PgTypeInfo};
use sqlx::{Either, Execute, Executor, PgConnection, PgPool, Postgres, SqlStr};

/// This runs statements that are each a whole transaction. It sets no limit on their tries, so their callers must on time.
#[derive(Debug)]
pub(super) enum Retrying<'c> {
    Pool(&'c PgPool),
    Connection(&'c mut PgConnection),
}

/// A statement yields its rows, and then a count of them.
type Output = Either<PgQueryResult, PgRow>;

pub(super) fn is_serialization_failure(error: &sqlx::Error) -> bool {
    error.as_database_error().and_then(|error| error.code()).is_some_and(|code| code == "40001")
}

impl Retrying<'_> {
    /// Holds back the rows until the statement has committed, since it can be undone even after the last of them.
    async fn run<'q>(mut self, mut query: impl Execute<'q, Postgres>) -> sqlx::Result<Vec<Output>> {
        let arguments = query.take_arguments().map_err(sqlx::Error::Encode)?.unwrap_or_default();
        let (is_persistent, sql) = (query.persistent(), query.sql());
        loop {
            let query = sqlx::query_with(sql.clone(), arguments.clone()).persistent(is_persistent);
            let output = match &mut self {
                Self::Pool(pool) => pool.fetch_many(query),
                Self::Connection(connection) => connection.fetch_many(query),
            };
            match output.try_collect().await {
                Err(error) if is_serialization_failure(&error) => {}
                result => return result,
            }
        }
    }
}

impl<'c> Executor<'c> for Retrying<'c> {
    type Database = Postgres;

    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, sqlx::Result<Output>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        self.run(query).map_ok(|output| stream::iter(output).map(Ok)).try_flatten_stream().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, sqlx::Result<Option<PgRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        self.run(query).map_ok(|output| output.into_iter().find_map(Either::right)).boxed()
    }

    fn prepare_with<'e>(
        self,
        sql: SqlStr,
        types: &'e [PgTypeInfo],
    ) -> BoxFuture<'e, sqlx::Result<PgStatement>>
    where
        'c: 'e,
    {
        match self {
            Self::Pool(pool) => pool.prepare_with(sql, types),
            Self::Connection(connection) => connection.prepare_with(sql, types),
        }
    }
}
