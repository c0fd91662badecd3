//! Compressing large replies for those who ask. Each keeps a `Content-Length`, which some engines need.

use std::collections::BTreeMap;
use std::io::Write;

use axum::body::{Body, HttpBody, to_bytes};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::Response;
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

const LARGE_BYTES: u64 = 2_048;

/// Marks a reply whose body is built into the binary. Anyone may ask for those without limit, so each is
/// compressed only once.
#[derive(Clone, Copy)]
pub struct BuiltIn;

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
    let zipped = if parts.extensions.get::<BuiltIn>().is_some() { zip_once(&plain) } else { zip(&plain) };
    parts.headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    parts.headers.insert(header::CONTENT_LENGTH, zipped.len().into());
    parts.headers.append(header::VARY, header::ACCEPT_ENCODING.into());
    Response::from_parts(parts, Body::from(zipped))
}

fn zip(plain: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::with_capacity(plain.len() / 4), Compression::fast());
    encoder.write_all(plain).and_then(|()| encoder.finish()).unwrap_or_default().into()
}

fn zip_once(plain: &[u8]) -> Bytes {
    static KEPT: Mutex<BTreeMap<u64, Bytes>> = Mutex::new(BTreeMap::new());
    let hash = xxh3_64(plain);
    KEPT.lock().entry(hash).or_insert_with(|| zip(plain)).clone()
}

#[cfg(test)]
mod tests {
    use axum::Extension;
    use axum::response::IntoResponse;

    use super::*;

    async fn zipped(response: impl IntoResponse) -> Bytes {
        to_bytes(compress(response.into_response()).await.into_body(), usize::MAX).await.unwrap()
    }

    #[tokio::test]
    async fn only_what_is_built_in_is_kept() {
        let page = zipped((Extension(BuiltIn), "a page")).await;

        assert_eq!(zipped((Extension(BuiltIn), "a page")).await.as_ptr(), page.as_ptr());
        assert_eq!(zipped((Extension(BuiltIn), "another")).await, zip(b"another"));
        assert_ne!(zipped("a page").await.as_ptr(), page.as_ptr());
    }
}
