//! The routes: one file of thin handlers for each resource, each beside its OpenAPI text.

mod access;
mod console;
mod history;
mod joining;
mod matches;
mod openapi;
mod overview;
mod players;
mod pools;
mod presence;
mod probes;
mod queues;
mod quick_join;
mod roster;
mod search;
mod sessions;
mod sign_in;
mod social;
mod tickets;

use axum::Router;
use axum::http::{Method, Uri};
use axum::middleware::map_response;
use utoipa_axum::router::OpenApiRouter;

use crate::domain::{Code, Refusal, check};
use crate::http::{self, App};

type Routes = OpenApiRouter<App>;

fn routes() -> Routes {
    [
        sign_in::routes(),
        sessions::routes(),
        search::routes(),
        joining::routes(),
        roster::routes(),
        players::routes(),
        social::routes(),
        presence::routes(),
        quick_join::routes(),
        queues::routes(),
        tickets::routes(),
        pools::routes(),
        matches::routes(),
        history::routes(),
        access::routes(),
        overview::routes(),
        probes::routes(),
    ]
    .into_iter()
    .fold(Routes::new(), Routes::merge)
}

/// The OpenAPI document, as JSON.
pub fn document() -> String {
    openapi::complete(routes().into_openapi())
}

pub fn router(app: App) -> Router {
    Router::from(routes())
        .merge(probes::pages())
        .merge(console::pages())
        .method_not_allowed_fallback(wrong_method)
        .route_layer(map_response(http::label_route))
        .fallback(no_such_route)
        .with_state(app)
}

async fn no_such_route(uri: Uri) -> Refusal {
    Code::NotFound.because(format!("there is no route {}; /docs lists them", check::quoted(uri.path())))
}

async fn wrong_method(method: Method) -> Refusal {
    Code::MethodNotAllowed.because(format!(
        "this route does not take {}; the Allow header says what it takes",
        check::quoted(method.as_str())
    ))
}
