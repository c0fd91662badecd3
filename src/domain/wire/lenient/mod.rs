//! This module reads what game engines send. It forgives their habits, and refuses the rest by field.

mod deserializer;
mod problem;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use self::deserializer::Lenient;
use self::problem::Problem;
use crate::domain::{ErrorCode, Refusal};

/// Parses a request's body as JSON. Any byte-order mark will do, and a body with nothing in it is `None`.
pub fn parse(body: &[u8]) -> Result<Option<Value>, Refusal> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(body);
    if malformed {
        return Err(ErrorCode::InvalidRequest.because("the body is not valid UTF-8; encode it as UTF-8"));
    }
    // Some engines send a C string with its terminator.
    let text = text.trim_end_matches('\0');
    if text.trim_ascii().is_empty() {
        return Ok(None);
    }
    serde_json::from_str(text).map(Some).map_err(|error| {
        let cause = likely_cause(text.trim_ascii_start()).map_or_else(|| error.to_string(), str::to_owned);
        ErrorCode::InvalidRequest.because(format!("the body is not valid JSON: {cause}"))
    })
}

/// Returns what [`parse`] found. A body with nothing in it means the same as `{}`.
pub fn or_empty(json: Option<Value>) -> Value {
    json.unwrap_or_else(|| Value::Object(Default::default()))
}

/// Names what a client has done to a body that is not JSON, where the parser's own words would not.
fn likely_cause(text: &str) -> Option<&'static str> {
    let start = text.get(..3).unwrap_or_default().to_ascii_lowercase();
    let first_name = text.split_once('=').map(|(name, _)| name).filter(|name| !name.is_empty());
    if start == "%7b" || start == "%5b" {
        Some(
            "it is percent-encoded, as UnityWebRequest.Post(url, text) leaves it; send the JSON as it is, \
             with UnityWebRequest.Post(url, text, \"application/json\") or an UploadHandlerRaw",
        )
    } else if text.starts_with("--")
        || first_name.is_some_and(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'))
    {
        Some("it is a form; send a JSON object instead")
    } else if text.starts_with('\'') {
        Some("it is in single quotes, which cmd.exe passes on; use double quotes, and \\\" inside them")
    } else if text.bytes().take(2).any(|byte| byte == 0) {
        Some("it is UTF-16 with no byte-order mark; encode it as UTF-8")
    } else {
        None
    }
}

pub fn from_json<T: DeserializeOwned>(value: Value) -> Result<T, Refusal> {
    read(value, false)
}

/// Reads a query string, in which numbers and booleans are text. `_`, a cache buster, and `_method` are passed
/// over.
pub fn from_query<T: DeserializeOwned>(query: &str) -> Result<T, Refusal> {
    let mut fields = Map::new();
    for (name, value) in
        form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| !matches!(&**name, "" | "_" | "_method"))
    {
        if fields.insert(name.to_string(), value.into()).is_some() {
            return Err(Problem::from(
                "is given twice; give it once, with commas between the members of a list",
            )
            .at(&name)
            .into());
        }
    }
    read(Value::Object(fields), true)
}

fn read<T: DeserializeOwned>(value: Value, all_text: bool) -> Result<T, Refusal> {
    refuse_nul(&value)?;
    Ok(T::deserialize(Lenient { value, all_text, is_field: false })?)
}

/// Refuses NUL anywhere in a value, since Postgres can't store it and C strings end at it.
fn refuse_nul(value: &Value) -> Result<(), Problem> {
    match value {
        Value::String(text) if text.contains('\0') => Err("must not contain NUL (U+0000); remove it".into()),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .try_for_each(|(at, item)| refuse_nul(item).map_err(|problem| problem.at_index(at))),
        Value::Object(fields) => fields.iter().try_for_each(|(name, value)| {
            if name.contains('\0') {
                return Err("must not have a key that contains NUL (U+0000); remove it".into());
            }
            refuse_nul(value).map_err(|problem| problem.at(name))
        }),
        _ => Ok(()),
    }
}
