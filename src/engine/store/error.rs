//! This module says what can go wrong with the database, and how to tell an operator or a caller.

use sqlx::migrate::MigrateError;

use super::retrying::is_serialization_failure;
use crate::domain::{ErrorCode, Refusal};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Sql(#[from] sqlx::Error),
    #[error("can't open the database {0}")]
    Unopened(String),
    #[error("{0}")]
    Migration(#[from] MigrateError),
    #[error("Postgres did not answer in time")]
    Timeout(#[from] tokio::time::error::Elapsed),
    #[error("{0}")]
    Unreadable(String),
    #[error("refused to store a record that no node could load: {0}")]
    Unstorable(String),
    #[error("this node's view is behind the feed, or on a history that the database no longer has")]
    FeedPositionLost,
    #[error("Postgres stopped waiting for its synchronous standby, so a failover could lose the commit")]
    NotReplicated,
}

pub type Result<T> = std::result::Result<T, Error>;

const READ_ONLY: &str = "25006";
const OWN_SCHEMA: &str = "give Muster a database of its own, or create a schema that its role owns and add \
                          ?options=-csearch_path%3D<schema> to the URL";

/// The driver reports a certificate's fault only as text. These are rustls's names for them, each with its cure.
const CERTIFICATE_FAULTS: [(&str, &str); 4] = [
    (
        "CaUsedAsEndEntity",
        "the server's certificate is a self-signed CA, which can't be verified; give it one that a CA has signed, \
         or use sslmode=require with no sslrootcert",
    ),
    (
        "UnsupportedCertVersion",
        "the server's certificate is X.509 version 1; issue one with a subjectAltName, which makes it version 3",
    ),
    (
        "UnknownIssuer",
        "no trusted CA signed the server's certificate; name the file of its CA in sslrootcert",
    ),
    (
        "not valid for name",
        "the server's certificate is for another name; connect by that name, or use sslmode=verify-ca",
    ),
];

impl Error {
    /// Returns whether the data itself was refused, so that certainly none of it was stored.
    pub fn is_rejection(&self) -> bool {
        matches!(self, Self::Unstorable(_))
            || self.sql_state().is_some_and(|code| matches!(&code[..2], "22" | "23"))
    }

    /// Returns whether Postgres undid a statement for running into another, so that it may well succeed next time.
    pub fn is_serialization_failure(&self) -> bool {
        matches!(self, Self::Sql(error) if is_serialization_failure(error))
    }

    /// Returns what callers should hear if Postgres answers but will take no commit until somebody acts.
    pub fn obstacle(&self) -> Option<Refusal> {
        let cause = match self.sql_state()?.as_str() {
            READ_ONLY => "is read-only",
            "53100" => "has run out of disk",
            "53300" => "has no free connection",
            _ => return None,
        };
        Some(ErrorCode::Unavailable.because(format!("this node's database {cause}; {RETRY}")))
    }

    /// Says why a database could not be opened, with the cure if one is known.
    pub fn explain(&self) -> String {
        if let Self::Migration(MigrateError::VersionMissing(number)) = self {
            return format!(
                "a later release of Muster has applied migration {number} to it; upgrade this node"
            );
        }
        let Some(error) = self.database_error() else {
            let text = self.to_string();
            let fault = CERTIFICATE_FAULTS.iter().find(|(name, _)| text.contains(name));
            return fault.map_or(text, |&(_, explanation)| explanation.to_owned());
        };
        match error.code().as_deref() {
            // These are a name that is taken, a missing privilege, and no schema to create in.
            Some("42P07" | "42710" | "42723" | "42501" | "3F000") => {
                format!("{}; {OWN_SCHEMA}", error.message())
            }
            Some(READ_ONLY) => "it is read-only or a standby; name a primary that takes writes".to_owned(),
            // The driver asks for UTC, which a Postgres without its time zone files does not know.
            Some("22023") if error.message().contains("TimeZone") => {
                "its Postgres has no time zone data; install tzdata on that machine".to_owned()
            }
            _ => error.message().to_owned(),
        }
    }

    fn sql_state(&self) -> Option<String> {
        Some(self.database_error()?.code()?.into_owned()).filter(|code| code.len() == 5 && code.is_ascii())
    }

    fn database_error(&self) -> Option<&dyn sqlx::error::DatabaseError> {
        match self {
            Self::Sql(error)
            | Self::Migration(MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _)) => {
                error.as_database_error().map(|error| error as _)
            }
            _ => None,
        }
    }
}

const RETRY: &str = "try again, with the same Idempotency-Key if it was a write";

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        tracing::warn!(%error, "a query failed");
        error.obstacle().unwrap_or_else(unavailable)
    }
}

pub fn unavailable() -> Refusal {
    ErrorCode::Unavailable.because(format!("this node can't reach its database; {RETRY}"))
}
