//! This module holds what requests and replies look like.

pub mod lenient;
mod list;
mod replies;
mod session;
mod ticket;

use bytes::Bytes;
use serde::Serialize;

pub use self::list::PlayerSessions;
pub use self::replies::{ErrorDoc, Items};
pub use self::session::{SeatDoc, SessionDoc, Shown, listing, listing_with, session};
pub use self::ticket::TicketDoc;
use crate::domain::Rendered;

/// Returns a document as JSON, with the hash that its ETag is made of.
///
/// An ETag is a hash and not a version, since versions repeat after a restore and differ between callers' views.
pub fn render(document: &impl Serialize) -> Rendered {
    rendered(to_json(document, 0))
}

pub fn rendered(json: impl Into<Bytes>) -> Rendered {
    let json = json.into();
    Rendered { hash: xxhash_rust::xxh3::xxh3_64(&json), json }
}

/// Serializes a document. `embedded_bytes` is the size of any ready-made JSON in it, which saves growing the buffer.
pub fn to_json(document: &impl Serialize, embedded_bytes: usize) -> Vec<u8> {
    let mut json = Vec::with_capacity(embedded_bytes + 1_024);
    // Only a map whose keys aren't strings can fail, and no reply has one.
    _ = serde_json::to_writer(&mut json, document);
    json
}
