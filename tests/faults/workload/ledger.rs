//! The ledger: several writers add entries, as attributes, to one session after another. Nothing is ever
//! removed, so whatever was acknowledged must be there at the end.

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Workload;
use crate::client::{Client, id, list};
use crate::history::{Fact, Route, Session, Span, now};

const ENTRIES_IN_A_BOOK: u32 = 32;

/// The next entry, and the book in use.
#[derive(Default)]
pub struct Ledger(Mutex<(u32, Session)>);

pub fn writer(load: &Workload, client: &mut Client) -> Result<()> {
    let (entry, book) = next_entry(load, client)?;
    let body = json!({"attributes": {entry.to_string(): true}});
    let reply = client.write(&load.server_key, "PATCH", &format!("/v1/sessions/{book}"), body)?.ok()?;
    client.stage.record(reply.span, Fact::Wrote { book, entry });
    load.pause(client, 2.0);
    Ok(())
}

fn next_entry(load: &Workload, client: &mut Client) -> Result<(u32, Session)> {
    let (next, book) = &mut *load.ledger.0.lock();
    if next.is_multiple_of(ENTRIES_IN_A_BOOK) {
        *book = open_book(client, &load.server_key, &format!("from {next}"))?;
    }
    *next += 1;
    Ok((*next - 1, *book))
}

pub fn open_book(client: &mut Client, key: &str, name: &str) -> Result<Session> {
    let settings = json!({"type": "ledger", "name": name, "public_slots": 1, "ttl_secs": 86_400});
    client.post(key, "/v1/sessions", settings)?.ok()?.session()
}

/// Records every book as one node has it.
pub fn audit(client: &mut Client, node: usize) -> Result<()> {
    let start = now();
    for listing in books(client, node)? {
        let keys = listing["attributes"].as_object().into_iter().flat_map(|map| map.keys());
        let entries = keys.map(|key| key.parse()).collect::<Result<_, _>>()?;
        let name = listing["name"].as_str().context("a book has a name")?.to_owned();
        let audited = Fact::Audited { node, book: id(&listing["id"])?, name, entries };
        client.stage.record(Span::since(start), audited);
    }
    Ok(())
}

/// Pages through the books on one node.
pub fn books(client: &mut Client, node: usize) -> Result<Vec<Value>> {
    client.pinned = Some(Route::Node(node));
    let (mut books, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let query = json!({"type": "ledger", "limit": 200, "cursor": cursor});
        let page = client.post(&client.stage.admin_key, "/v1/sessions/search", query)?.ok()?;
        books.extend_from_slice(list(&page.body["items"]));
        cursor = page.body["next_cursor"].clone();
        if cursor.is_null() {
            client.pinned = None;
            return Ok(books);
        }
    }
}
