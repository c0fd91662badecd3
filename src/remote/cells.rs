//! A reply's fields, as the cells of a table.

use serde_json::Value;

use crate::terminal::{self, inert};

/// Any value on one line: a map as `key=value` pairs, and `-` for what is not set.
pub fn cell(value: &Value) -> String {
    let line = match value {
        Value::Null => String::new(),
        Value::String(text) => inert(text),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(","),
        Value::Object(map) => {
            let pairs = map.iter().map(|(key, value)| format!("{}={}", inert(key), cell(value)));
            pairs.collect::<Vec<_>>().join(" ")
        }
        other => other.to_string(),
    };
    if line.is_empty() { "-".to_owned() } else { line }
}

/// A row for each item and a column for each of `fields`, or `none` if there is no item.
pub fn columns(items: &[Value], fields: &[&str], none: &str) -> String {
    if items.is_empty() {
        return none.to_owned();
    }
    let header: Vec<String> = fields.iter().map(|field| field.to_uppercase()).collect();
    let rows = items.iter().map(|item| fields.iter().map(|field| cell(&item[field])).collect());
    terminal::table(&header.iter().map(String::as_str).collect::<Vec<_>>(), rows)
}

/// A session's state, with whatever keeps newcomers out.
pub fn state(session: &Value) -> String {
    let marks = ["stale", "locked"].into_iter().filter(|mark| session[mark] == true);
    marks.fold(cell(&session["state"]), |state, mark| format!("{state},{mark}"))
}

/// Seats taken, of all slots: `3/16`.
pub fn occupancy(session: &Value) -> String {
    let slots: u64 = ["public_slots", "private_slots"].iter().filter_map(|kind| session[kind].as_u64()).sum();
    format!("{}/{slots}", cell(&session["player_count"]))
}
