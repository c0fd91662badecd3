//! Compressing large replies for those who ask. Each keeps a `Content-Length`, which some engines need.

use std::io::Write;

use axum::body::{Body, HttpBody, to_bytes};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::Response;
use flate2::Compression;
use flate2::write::GzEncoder;

const LARGE_BYTES: u64 = 2_048;

/// Whether `Accept-Encoding` names gzip, and not with a weight of 0.
pub fn is_accepted(request: &HeaderMap) -> bool {
    let lines = request.get_all(header::ACCEPT_ENCODING).iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).any(|entry| {
        let (coding, weight) = entry.split_once(';').unwrap_or((entry, ""));
        let is_refused =
            || weight.split_once('=').is_some_and(|(_, weight)| weight.trim().parse() == Ok(0.0));
        coding.trim().eq_ignore_ascii_case("gzip") && !is_refused()
    })
}

pub fn is_large(response: &Response) -> bool {
    response.body().size_hint().lower() >= LARGE_BYTES
}

pub async fn compress(response: Response) -> Response {
    let (mut parts, body) = response.into_parts();
    // Every body is whole in memory, and so is the encoder's output: none of this can fail.
    let plain = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let mut encoder = GzEncoder::new(Vec::with_capacity(plain.len() / 4), Compression::fast());
    let zipped = encoder.write_all(&plain).and_then(|()| encoder.finish()).unwrap_or_default();
    parts.headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    parts.headers.insert(header::CONTENT_LENGTH, zipped.len().into());
    parts.headers.append(header::VARY, header::ACCEPT_ENCODING.into());
    Response::from_parts(parts, Body::from(zipped))
}
