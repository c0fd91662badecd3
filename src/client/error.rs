//! The ways in which a call fails.

use reqwest::StatusCode;
use serde_json::Value;

use super::text;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} ({}){}", text(&body["desc"]), text(&body["error_code"]), cure(*status))]
    Refused { status: StatusCode, body: Value },
    #[error("cannot reach {url}: {cause}; check that Muster is running there, or set --url")]
    Unreachable { url: String, cause: String },
    #[error("{url} answered {status}, but not as Muster does; check --url and any proxy on the way")]
    NotMuster { url: String, status: StatusCode },
}

/// The server speaks of headers, and whoever reads this has flags.
fn cure(status: StatusCode) -> &'static str {
    if status == StatusCode::UNAUTHORIZED { "; check --key or MUSTER_KEY" } else { "" }
}

impl Error {
    pub(super) fn unreachable(url: &str, error: &reqwest::Error) -> Self {
        let mut cause: &dyn std::error::Error = error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        Self::Unreachable { url: url.to_owned(), cause: cause.to_string() }
    }

    /// Whether the server refused with this `error_code`.
    pub fn is(&self, code: &str) -> bool {
        matches!(self, Self::Refused { body, .. } if body["error_code"] == code)
    }

    /// Why the session is gone, if that is what went wrong.
    pub fn session_gone(&self) -> Option<&str> {
        match self {
            Self::Refused { body, .. } if self.is("session_not_found") => {
                Some(body["details"]["reason"].as_str().unwrap_or("unknown"))
            }
            _ => None,
        }
    }

    /// Whether the same call may succeed later.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::Unreachable { .. } => true,
            Self::Refused { status, .. } | Self::NotMuster { status, .. } => {
                status.is_server_error() || *status == StatusCode::TOO_MANY_REQUESTS
            }
        }
    }
}
