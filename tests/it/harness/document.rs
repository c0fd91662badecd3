//! Holds replies to `openapi/openapi.json`.

use std::sync::LazyLock;

use serde_json::Value;

use super::Reply;

static DOCUMENT: LazyLock<Option<Value>> = LazyLock::new(|| {
    let text = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/openapi/openapi.json")).ok()?;
    Some(serde_json::from_slice(&text).unwrap())
});

pub fn check(method: &str, target: &str, reply: &Reply) {
    let Some(document) = &*DOCUMENT else { return };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let tunnelled = query.split('&').find_map(|pair| pair.strip_prefix("_method="));
    let method = tunnelled.filter(|_| method == "POST").unwrap_or(method).to_lowercase();
    let routes = document["paths"].as_object().unwrap().iter();
    // Where two templates fit, the more literal one is the route, as it is in the router.
    let route =
        routes.filter(|(template, _)| fits(template, path)).min_by_key(|(t, _)| t.matches('{').count());
    match route.and_then(|(_, operations)| operations.get(method)) {
        Some(operation) => {
            let listed = operation["responses"].get(reply.status.to_string());
            assert!(listed.is_some(), "the OpenAPI document does not list this status: {reply}");
        }
        None => assert!(!reply.is_ok(), "the OpenAPI document lacks this route: {reply}"),
    }
}

fn fits(template: &str, path: &str) -> bool {
    template.split('/').count() == path.split('/').count()
        && template.split('/').zip(path.split('/')).all(|(part, sent)| part == sent || part.starts_with('{'))
}
