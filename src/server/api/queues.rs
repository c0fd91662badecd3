//! These routes are for queues and their rules.

use serde::Serialize;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::openapi::Guarded;
use crate::domain::wire::Items;
use crate::domain::{Caller, Name, Queue, QueueRules, Role, not_found};
use crate::engine::view::ViewState;
use crate::server::http::{Admin, Call, Configuration, Input, OrMonitor, Reply, Result, SignedIn, Tag};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_queues)).routes(routes!(put_queue, get_queue, delete_queue))
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Queue)]
struct QueueDoc<'a> {
    name: &'a Name,
    #[serde(flatten)]
    rules: QueueRules,
    /// Players.
    waiting: usize,
    /// Over the latest matched tickets of the last 10 minutes. Absent if there were none.
    median_wait_secs: Option<f64>,
    /// For `If-Match`. It changes with the rules alone. Only admin and support keys see it here.
    #[schema(value_type = Option<String>)]
    etag: Option<Tag>,
}

impl<'a> QueueDoc<'a> {
    fn new(state: &ViewState, queue: &'a Queue, caller: &Caller) -> Self {
        let (name, mut rules) = (&queue.name, queue.rules.clone());
        let sees_all = matches!(caller.role(), Some(Role::Admin | Role::Support));
        if !caller.is_trusted() && caller.role() != Some(Role::Monitor) {
            rules.pool = None;
        }
        if let Some(session) = rules.session.as_mut().filter(|_| !sees_all) {
            session.private_attributes = None;
        }
        Self {
            name,
            rules,
            waiting: state.queues.waiting_players(name),
            median_wait_secs: state.queues.median_wait_secs(name),
            etag: sees_all.then(|| Tag::of(queue)),
        }
    }

    fn reply(&self) -> Reply {
        self.etag.map_or_else(|| Reply::json(self), |etag| etag.reply(self))
    }
}

/// List the queues
#[utoipa::path(get, path = "/v1/queues", tag = "matchmaking", responses((status = 200, body = inline(Items<QueueDoc>))))]
async fn list_queues(call: Call<OrMonitor<SignedIn>>, _: Input) -> Result {
    let state = call.state();
    Ok(Reply::json(
        &state.all::<Queue>().map(|queue| QueueDoc::new(&state, queue, &call.caller)).collect::<Items<_>>(),
    ))
}

/// Read a queue
///
/// Only trusted keys see its `pool`, and only admin and support keys its `session.private_attributes`.
///
/// Errors: `not_found`.
#[utoipa::path(get, path = "/v1/queues/{name}", tag = "matchmaking", responses((status = 200, body = QueueDoc)))]
async fn get_queue(call: Call<OrMonitor<SignedIn>>, input: Input<Name>) -> Result {
    let state = call.state();
    let queue = state.get::<Queue>(&input.path).ok_or_else(|| not_found::<Queue>(&input.path))?;
    Ok(QueueDoc::new(&state, queue, &call.caller).reply())
}

/// Make or change a queue
///
/// For an admin key. Each waiting ticket is matched under the new rules, or ended with a reason.
#[utoipa::path(put, path = "/v1/queues/{name}", tag = "matchmaking", params(Guarded), request_body = QueueRules,
    responses((status = 200, body = QueueDoc)))]
async fn put_queue(call: Call<Admin>, input: Input<Name, Configuration<QueueRules>>) -> Result {
    input.body.0.check()?;
    let queue = Queue { name: input.path.clone(), rules: input.body.0.clone() };
    let reply = QueueDoc::new(&call.state(), &queue, &call.caller).reply();
    call.commit(move |draft, _| {
        input.check_preconditions::<Queue>(draft, &queue.name)?;
        draft.put(&queue.name, queue.clone());
        Ok(reply.clone())
    })
    .await
}

/// Delete a queue
///
/// For an admin key. Its waiting tickets are cancelled.
///
/// Errors: `not_found`.
#[utoipa::path(delete, path = "/v1/queues/{name}", tag = "matchmaking", params(Guarded), responses((status = 200, body = QueueDoc)))]
async fn delete_queue(call: Call<Admin>, input: Input<Name>) -> Result {
    let (view, caller) = (&call.app.node.view, call.caller.clone());
    let queue = call.commit(move |draft, _| input.remove::<Queue>(draft)).await?;
    Ok(Reply::json(&QueueDoc::new(&view.read(), &queue, &caller)))
}
