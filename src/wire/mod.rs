//! What requests and replies look like.

pub mod lenient;
mod list;
mod replies;
mod session;

use bytes::Bytes;
use serde::Serialize;

pub use self::{list::*, replies::*, session::*};
use crate::domain::Rendered;

/// A document as JSON, with the hash that its ETag is made of.
///
/// An ETag is a hash and not a version, since versions repeat after a restore and differ between callers' views.
pub fn render(document: &impl Serialize) -> Rendered {
    let mut json = Vec::with_capacity(1_024);
    // Only a map whose keys aren't strings can fail, and no reply has one.
    _ = serde_json::to_writer(&mut json, document);
    rendered(json)
}

pub fn rendered(json: impl Into<Bytes>) -> Rendered {
    let json = json.into();
    Rendered { hash: xxhash_rust::xxh3::xxh3_64(&json), json }
}

/// `{"name": json, …}`: a ready-made document put in front of the fields of `rest`.
pub fn embed(name: &str, json: &[&[u8]], rest: &impl Serialize) -> Vec<u8> {
    let rest = serde_json::to_vec(rest).unwrap_or_default();
    let fields = rest.get(1..).unwrap_or(b"}");
    let mut out =
        Vec::with_capacity(json.iter().map(|part| part.len()).sum::<usize>() + name.len() + rest.len() + 8);
    for part in [b"{\"", name.as_bytes(), b"\":"].iter().chain(json) {
        out.extend_from_slice(part);
    }
    if fields != b"}" {
        out.push(b',');
    }
    out.extend_from_slice(fields);
    out
}

/// `{"items": [json, …], …}`, likewise.
pub fn embed_items<'a>(items: impl IntoIterator<Item = &'a [u8]>, rest: &impl Serialize) -> Vec<u8> {
    let mut parts: Vec<&[u8]> = vec![b"["];
    for item in items {
        if parts.len() > 1 {
            parts.push(b",");
        }
        parts.push(item);
    }
    parts.push(b"]");
    embed("items", &parts, rest)
}
