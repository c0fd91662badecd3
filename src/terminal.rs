//! Writing to a terminal or a pipe, so that other people's text stays text.

use std::fmt::Display;
use std::io::{self, Write};

use comfy_table::{Table, presets};
use serde::Serialize;

/// Whether a terminal would obey this character, or reorder or break the line at it.
fn is_command(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` as one line, with each such character spelt as JSON would escape it.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_command(c) {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// Prints `text`, whose own line breaks are the only commands that get through.
pub fn print(text: impl Display) -> io::Result<()> {
    let mut out = io::stdout().lock();
    text.to_string().split('\n').try_for_each(|line| writeln!(out, "{}", inert(line)))
}

/// Prints JSON. What `print` escapes can only be inside a string, where it means the same.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    print(serde_json::to_string_pretty(value)?)
}

/// Says something on standard error, beside the command's real output.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", inert(&text.to_string()));
}

/// Aligned columns with no borders, which `grep` and `awk` can read too.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    if !header.is_empty() {
        table.set_header(header);
    }
    for row in rows {
        table.add_row(row.iter().map(|cell| inert(cell)));
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt()
}

/// Whether the reader of the output has left, as `head` does. That is no failure.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
