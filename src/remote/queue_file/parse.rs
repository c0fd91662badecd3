//! TOML or JSON text to one tree of values, remembering where each field was written.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Number, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Fault;
use super::decode::line_at;

/// Where each field starts, by a path such as `teams.count` or `same[1]`.
pub struct Lines {
    text: String,
    offsets: HashMap<String, usize>,
}

impl Lines {
    /// The line of `field`, or of what it is missing from.
    pub fn of(&self, mut field: &str) -> Option<usize> {
        loop {
            match self.offsets.get(field) {
                Some(offset) => return Some(line_at(&self.text, *offset)),
                None => field = &field[..field.rfind(['.', '['])?],
            }
        }
    }

    fn fault(&self, field: &str, problem: &str) -> Fault {
        Fault::on(self.of(field), format_args!("{field} {problem}"))
    }
}

pub fn document(text: &str, named_json: bool) -> Result<(Map<String, Value>, Lines), Fault> {
    if text.trim().is_empty() {
        return Err(Fault::on(None, "the file is empty; a queue needs at least `teams`"));
    }
    let mut lines = Lines { text: text.to_owned(), offsets: HashMap::new() };
    let fields = if named_json || text.trim_start().starts_with('{') {
        let fields = serde_json::from_str(text).map_err(|error| {
            let cause = error.to_string();
            syntax(
                text,
                "JSON",
                error.line(),
                cause.rsplit_once(" at line ").map_or(&cause, |(cause, _)| cause),
            )
        })?;
        locate_json(text, "", text, &mut lines)?;
        fields
    } else {
        let table = DeTable::parse(text).map_err(|error| {
            syntax(text, "TOML", line_at(text, error.span().map_or(0, |span| span.start)), error.message())
        })?;
        toml_table("", table.get_ref(), &mut lines)?
    };
    Ok((fields, lines))
}

/// A syntax error, with the cure for what a word processor, a web page or habit put on its line.
fn syntax(text: &str, format: &str, line: usize, cause: &str) -> Fault {
    let written = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let hint = if written.contains(['“', '”', '‘', '’']) {
        "; replace the curly quotes with straight ones"
    } else if written.contains(['\u{a0}', '\u{200b}', '\u{202f}', '\u{3000}']) {
        "; replace the non-breaking or invisible space with a plain one"
    } else if written.starts_with("```") {
        "; remove the Markdown fence"
    } else if format == "JSON" && written.trim_start().starts_with(['/', '#']) {
        "; JSON has no comments, but a TOML file may"
    } else {
        ""
    };
    Fault::on(Some(line), format_args!("not valid {format}: {cause}{hint}"))
}

fn child(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.to_owned() } else { format!("{parent}.{key}") }
}

fn toml_table(path: &str, table: &DeTable<'_>, lines: &mut Lines) -> Result<Map<String, Value>, Fault> {
    let field = |(key, value): (&Spanned<_>, _)| {
        let name = ToString::to_string(key.get_ref());
        Ok((name.clone(), toml_value(&child(path, &name), key.span().start, value, lines)?))
    };
    table.iter().map(field).collect()
}

fn toml_value(
    path: &str,
    at: usize,
    value: &Spanned<DeValue<'_>>,
    lines: &mut Lines,
) -> Result<Value, Fault> {
    lines.offsets.insert(path.to_owned(), at);
    Ok(match value.get_ref() {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(truth) => (*truth).into(),
        DeValue::Datetime(time) => time.to_string().into(),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
            .map_err(|_| lines.fault(path, "is too large a number"))?
            .into(),
        DeValue::Float(number) => (number.as_str().parse().ok().and_then(Number::from_f64))
            .ok_or_else(|| lines.fault(path, "must be a finite number"))?
            .into(),
        DeValue::Array(items) => (items.iter().enumerate())
            .map(|(index, item)| toml_value(&format!("{path}[{index}]"), item.span().start, item, lines))
            .collect::<Result<_, _>>()?,
        DeValue::Table(table) => toml_table(path, table, lines)?.into(),
    })
}

/// Notes where each member of `json`, a valid slice of `text`, starts. Refuses a key given twice.
fn locate_json(text: &str, path: &str, json: &str, lines: &mut Lines) -> Result<(), Fault> {
    let members: Vec<(String, &RawValue)> = match serde_json::from_str::<Vec<&RawValue>>(json) {
        Ok(items) => {
            items.into_iter().enumerate().map(|(index, item)| (format!("{path}[{index}]"), item)).collect()
        }
        Err(_) => serde_json::Deserializer::from_str(json).deserialize_map(Members(path)).unwrap_or_default(),
    };
    for (path, member) in members {
        let offset = member.get().as_ptr().addr() - text.as_ptr().addr();
        if lines.offsets.insert(path.clone(), offset).is_some() {
            return Err(lines.fault(&path, "is given twice; remove one"));
        }
        locate_json(text, &path, member.get(), lines)?;
    }
    Ok(())
}

/// Reads the members of the object at a path, repeated keys included.
struct Members<'a>(&'a str);

impl<'de> Visitor<'de> for Members<'_> {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            members.push((child(self.0, &key), value));
        }
        Ok(members)
    }
}
