//! Holds replies to `openapi/openapi.json`: their route, status, error code and body.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use jsonschema::Validator;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Reply, read_file, text};

pub static DOCUMENT: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(&read_file("openapi/openapi.json")).unwrap());

pub fn check(method: &str, target: &str, reply: &Reply) {
    let Some(operation) = operation(method, target) else {
        return assert!(!reply.is_ok(), "the OpenAPI document lacks this route: {reply}");
    };
    let listed = &operation["responses"][reply.status.to_string()];
    assert!(listed.is_object(), "the OpenAPI document does not list this status: {reply}");
    if let Some(code) = reply.error() {
        let is_listed = text(&listed["description"]).contains(&format!("`{code}`"));
        assert!(is_listed, "the OpenAPI document does not list this error: {reply}");
    }
    if !reply.body.is_null()
        && let Err(error) = validator(&listed["content"]["application/json"]["schema"]).validate(&reply.body)
    {
        panic!("by the OpenAPI document, at {}, {error}: {reply}", error.instance_path());
    }
}

fn operation(method: &str, target: &str) -> Option<&'static Value> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let tunnelled = query.split('&').find_map(|pair| pair.strip_prefix("_method="));
    let method = tunnelled.filter(|_| method == "POST").unwrap_or(method).to_lowercase();
    let routes = DOCUMENT["paths"].as_object()?.iter().filter(|(template, _)| fits(template, path));
    // Where two templates fit, the more literal one is the route, as it is in the router.
    routes.min_by_key(|(template, _)| template.matches('{').count())?.1.get(method)
}

fn fits(template: &str, path: &str) -> bool {
    template.split('/').count() == path.split('/').count()
        && template.split('/').zip(path.split('/')).all(|(part, sent)| part == sent || part.starts_with('{'))
}

/// For a schema that may refer to the document's components.
pub fn validator(schema: &Value) -> Arc<Validator> {
    static COMPILED: LazyLock<Mutex<HashMap<String, Arc<Validator>>>> = LazyLock::new(Mutex::default);
    let compile = || {
        let whole = json!({"allOf": [schema], "components": DOCUMENT["components"]});
        Arc::new(jsonschema::options().should_validate_formats(true).build(&whole).unwrap())
    };
    COMPILED.lock().entry(schema.to_string()).or_insert_with(compile).clone()
}
