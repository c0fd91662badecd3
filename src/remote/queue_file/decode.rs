//! From a file's bytes to text with plain line endings.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Fault;

pub fn text(bytes: &[u8]) -> Result<String, Fault> {
    // Either format starts with an ASCII character, which gives away UTF-16 that has no byte-order mark.
    let encoding = Encoding::for_bom(bytes).map_or_else(
        || match bytes {
            [0, 1..=127, ..] => UTF_16BE,
            [1..=127, 0, ..] => UTF_16LE,
            _ => UTF_8,
        },
        |(encoding, _)| encoding,
    );
    let (text, malformed) = encoding.decode_with_bom_removal(bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) => {
            Err(Fault::on(Some(line_at(&text, at)), "this is not UTF-8 or UTF-16 text; save it as UTF-8"))
        }
        None => Ok(text),
    }
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
