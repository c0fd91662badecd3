//! This module reads all that a request says besides who sent it, leniently and within bounds.

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::http::{HeaderName, HeaderValue, Method, header};
use http_body_util::BodyExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::etag::Tags;
use super::memory::{self, LARGE_BODY_BYTES, Reservation};
use super::path::FromPath;
use super::request_body::BODY_TIMEOUT;
use super::{App, Result};
use crate::domain::wire::lenient;
use crate::domain::{ErrorCode, Refusal, limits};
use crate::engine::budget::Meter;
use crate::server::auth::Signer;

const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

/// A body or a query string that takes no fields.
#[derive(Deserialize)]
pub struct Nothing {}

/// What a body can be read as. `json` is `None` if the body is empty.
pub trait FromBody: Sized {
    fn from_body(json: Option<Value>) -> Result<Self>;
}

impl<T: DeserializeOwned> FromBody for T {
    fn from_body(json: Option<Value>) -> Result<Self> {
        lenient::from_json(lenient::or_empty(json))
    }
}

/// A body that replaces a record of configuration.
pub struct Configuration<T>(pub T);

impl<T: DeserializeOwned> FromBody for Configuration<T> {
    fn from_body(json: Option<Value>) -> Result<Self> {
        /// A caller may read the record, change it, and send it back with these fields still in it.
        const SHOWN_BESIDE_SETTINGS: [&str; 4] = ["etag", "pending", "oldest_pending_at", "last_error"];

        // A script that has lost its body must not reset what is stored, and so end maintenance.
        let mut json = json.ok_or_else(|| {
            ErrorCode::InvalidRequest
                .because("the body is empty; send all of the settings, or {} for the defaults")
        })?;
        if let Some(fields) = json.as_object_mut() {
            fields.retain(|name, _| !SHOWN_BESIDE_SETTINGS.contains(&name.as_str()));
        }
        lenient::from_json(json).map(Self)
    }
}

pub struct Input<Path = (), Body = Nothing, Query = Nothing> {
    pub path: Path,
    pub body: Body,
    pub query: Query,
    /// The tags of `If-None-Match` for a read, and of `If-Match` for a write.
    pub(super) tags: Tags,
    /// This is true for a write with `If-None-Match: *`.
    pub(super) must_create: bool,
    /// The `Idempotency-Key`, and a fingerprint of the request that it came with.
    pub(super) idempotency: Option<(HeaderValue, String)>,
    _memory: Vec<Reservation>,
}

impl<P: FromPath + Send, B: FromBody, Q: DeserializeOwned + Send> FromRequest<App> for Input<P, B, Q> {
    type Rejection = Refusal;

    async fn from_request(request: Request, &app: &App) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let is_read = parts.method == Method::GET || parts.method == Method::HEAD;
        let (bytes, memory) = if is_read || body.is_end_stream() {
            Default::default()
        } else {
            Box::pin(receive(app, body)).await?
        };
        let params = RawPathParams::from_request_parts(&mut parts, &()).await;
        let params = params
            .map_err(|_| ErrorCode::InvalidRequest.because("the path must be UTF-8, percent-encoded"))?;
        let path = P::take(&mut params.iter())?;
        let query = lenient::from_query(parts.uri.query().unwrap_or_default())?;
        let body = lenient::parse(&bytes)?;

        let key =
            (!is_read).then(|| parts.headers.get(IDEMPOTENCY_KEY)).flatten().filter(|key| !key.is_empty());
        let idempotency = match key {
            Some(key) => {
                // The same request may come again with its keys in another order, or with a new cache buster.
                let pairs = parts.uri.query().unwrap_or_default().split('&');
                let query: Vec<&str> =
                    pairs.filter(|pair| !pair.is_empty() && !pair.starts_with('_')).collect();
                let body = body.as_ref().map_or_else(|| "{}".to_owned(), Value::to_string);
                let request = format!("{} {} {query:?} {body}", parts.method, parts.uri.path());
                Some((key.clone(), Signer::of(&app.node.view.read())?.fingerprint(&request)))
            }
            None => None,
        };
        let tags = Tags::of(&parts.headers, if is_read { header::IF_NONE_MATCH } else { header::IF_MATCH });
        let must_create = !is_read && parts.headers.get(header::IF_NONE_MATCH).is_some_and(|tag| tag == "*");
        Ok(Self { path, body: B::from_body(body)?, query, tags, must_create, idempotency, _memory: memory })
    }
}

type Received = (Vec<u8>, Vec<Reservation>);

async fn receive(app: App, mut body: Body) -> Result<Received> {
    if body.size_hint().lower() > limits::BODY_BYTES as u64 {
        return Err(too_large());
    }
    let read = async {
        let mut received = Received::default();
        while !body.is_end_stream()
            && let Some(frame) = body.frame().await
        {
            let frame = frame.map_err(|_| {
                ErrorCode::InvalidRequest.because("the body was cut short or badly chunked; send it again")
            })?;
            append(app, &mut received, &frame.into_data().unwrap_or_default())?;
        }
        Result::Ok(received)
    };
    let late = || {
        ErrorCode::InvalidRequest.because(format!(
            "the body did not arrive within {} seconds; check its Content-Length",
            BODY_TIMEOUT.as_secs()
        ))
    };
    let received = tokio::time::timeout(BODY_TIMEOUT, read).await.map_err(|_| late())??;
    Meter::current().as_ref().map_or(Ok(()), Meter::check_overdraft)?;
    Ok(received)
}

fn append(app: App, (bytes, memory): &mut Received, chunk: &[u8]) -> Result<()> {
    if bytes.len() + chunk.len() > limits::BODY_BYTES {
        return Err(too_large());
    }
    bytes.extend_from_slice(chunk);
    // Memory is reserved a step at a time, so a body that comes in many tiny chunks has few reservations.
    while bytes.len() > (memory.len() + 1) * LARGE_BODY_BYTES {
        memory.push(memory::reserve_body(app, LARGE_BODY_BYTES)?);
    }
    Ok(())
}

fn too_large() -> Refusal {
    ErrorCode::TooLarge
        .because(format!("the body must be at most 1 MiB ({} bytes); send less", limits::BODY_BYTES))
}
