//! What a node answered. Every reply of the API is held to the rules that all of them share.

use std::fmt;

use bytes::Bytes;
use reqwest::header::{HeaderMap, HeaderName};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use super::{PATIENCE, document};

#[derive(Clone, Debug)]
pub struct Reply {
    /// The method and target that it answers.
    request: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Bytes,
    /// `Null` if it is not JSON.
    pub body: Value,
}

impl Reply {
    pub(super) fn new(method: &str, target: &str, status: u16, headers: HeaderMap, bytes: Bytes) -> Self {
        let body = serde_json::from_slice(&bytes).unwrap_or_default();
        let reply = Self { request: format!("{method} {target:.200}"), status, headers, bytes, body };
        assert_ne!(status, 500, "{reply}");
        let is_api = target.starts_with("/v1/") || target.starts_with("/session/");
        // Preflights and oversized heads are answered before the API sees them.
        if is_api && !matches!(method, "OPTIONS" | "HEAD") && !matches!(status, 414 | 431) {
            reply.check_shape();
            document::check(method, target, &reply);
        }
        reply
    }

    /// Reads one reply off a socket.
    pub async fn read(method: &str, target: &str, stream: impl AsyncRead + Unpin) -> Self {
        let read = async {
            let mut stream = BufReader::new(stream);
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                assert_ne!(stream.read_line(&mut head).await.unwrap(), 0, "the node hung up after {head:?}");
            }
            let headers: HeaderMap = (head.lines().skip(1).filter_map(|line| line.split_once(": ")))
                .map(|(name, value)| (name.parse::<HeaderName>().unwrap(), value.parse().unwrap()))
                .collect();
            let length = headers.get("content-length").map_or(0, |n| n.to_str().unwrap().parse().unwrap());
            let mut body = vec![0; length];
            stream.read_exact(&mut body).await.unwrap();
            Self::new(method, target, head[9..12].parse().unwrap(), headers, body.into())
        };
        tokio::time::timeout(PATIENCE, read).await.expect("no reply came")
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn etag(&self) -> String {
        self.header("etag").unwrap_or_else(|| panic!("expected an ETag: {self}")).to_owned()
    }

    pub fn is_ok(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Its `error_code`, if it is an error.
    pub fn error(&self) -> Option<&str> {
        self.body["error_code"].as_str()
    }

    #[track_caller]
    pub fn expect_ok(&self) -> Value {
        assert!(self.is_ok(), "expected success: {self}");
        self.body.clone()
    }

    #[track_caller]
    pub fn expect_status(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self}");
        self.body.clone()
    }

    #[track_caller]
    pub fn expect_error(&self, code: &str) -> Value {
        assert_eq!(self.error(), Some(code), "{self}");
        self.body.clone()
    }

    /// Expects an `invalid_request` that names `field`, and returns its `desc`.
    #[track_caller]
    pub fn expect_invalid(&self, field: &str) -> String {
        let error = self.expect_error("invalid_request");
        assert_eq!(error["field"], field, "{self}");
        error["desc"].as_str().unwrap().to_owned()
    }

    fn check_shape(&self) {
        if self.status == 304 {
            return assert!(self.bytes.is_empty() && self.header("etag").is_some(), "a bad 304: {self}");
        }
        assert_eq!(self.header("content-type"), Some("application/json"), "{self}");
        if self.header("content-encoding").is_some() {
            return;
        }
        assert!(self.body.is_object(), "not a JSON object: {self}");
        assert!(!holds_null(&self.body), "a reply holds null: {self}");
        if !self.is_ok() {
            assert_eq!(self.error().and_then(status_of), Some(self.status), "{self}");
            assert_eq!(self.body["auth_success"], self.status != 401, "{self}");
            assert!(self.body["desc"].as_str().is_some_and(|desc| !desc.is_empty()), "{self}");
            assert_eq!(self.body["request_id"], self.header("x-request-id").unwrap(), "{self}");
            let asks_to_retry = self.header("retry-after").is_some();
            assert_eq!(asks_to_retry, matches!(self.status, 429 | 503), "Retry-After: {self}");
        }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} answered {} {:.2000}", self.request, self.status, String::from_utf8_lossy(&self.bytes))
    }
}

fn holds_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_null),
        Value::Object(fields) => fields.values().any(holds_null),
        value => value.is_null(),
    }
}

/// Written out here, not read from the server's own table: games ship with these compiled in.
fn status_of(code: &str) -> Option<u16> {
    Some(match code {
        "invalid_request" | "invalid_filter" | "invalid_cursor" => 400,
        "unauthenticated" | "token_expired" => 401,
        "forbidden" | "not_a_member" | "invite_required" | "wrong_password" | "banned" => 403,
        "invalid_seat_token" | "maintenance" => 403,
        "session_not_found" | "no_match" | "not_found" => 404,
        "method_not_allowed" => 405,
        "session_full" | "session_closed" | "already_in_session" | "build_mismatch" | "invalid_state" => 409,
        "slots_in_use"
        | "already_queued"
        | "queue_paused"
        | "penalized"
        | "limit_reached"
        | "idempotency_mismatch" => 409,
        "version_mismatch" => 412,
        "too_large" => 413,
        "rate_limited" => 429,
        "unavailable" => 503,
        _ => return None,
    })
}
