//! These routes are for webhooks and their deliveries.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::openapi::Guarded;
use super::paging::{self, Order, Page};
use crate::domain::access::webhooks::{self, WebhookRequest};
use crate::domain::wire::Items;
use crate::domain::{Caller, Delivery, DeliveryStatus, Name, Role, Time, Webhook, not_found};
use crate::engine::store::{Backlog, Paging};
use crate::server::http::{Admin, App, Call, Configuration, Input, Nothing, Reply, Result, Tag, Write};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_webhooks))
        .routes(routes!(put_webhook, get_webhook, delete_webhook))
        .routes(routes!(list_deliveries))
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Webhook)]
struct WebhookDoc<'a> {
    name: &'a Name,
    /// A support key sees only its scheme and host, since the rest may hold a credential.
    url: Cow<'a, str>,
    /// The types of event to deliver. Absent for all of them.
    events: Option<&'a [String]>,
    /// `whsec_` and the signing key in Base64, as Standard Webhooks libraries take it. It is empty for a support key.
    secret: &'a str,
    /// The deliveries that its receiver has yet to accept, counted up to 1,000,000.
    pending: i64,
    oldest_pending_at: Option<Time>,
    /// Why the latest attempt to fail did so. It is absent once that delivery has been accepted.
    last_error: Option<String>,
    /// For `If-Match`. It changes with the settings alone.
    #[schema(value_type = String)]
    etag: Tag,
}

impl<'a> WebhookDoc<'a> {
    fn new(webhook: &'a Webhook, backlogs: &[Backlog], caller: &Caller) -> Self {
        let (Webhook { name, url, events, secret }, is_admin) = (webhook, caller.has(Role::Admin));
        let origin =
            || url::Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let backlog = backlogs.iter().find(|backlog| backlog.webhook == name.canonical());
        Self {
            name,
            url: if is_admin { url.into() } else { origin().into() },
            events: events.as_deref(),
            secret: if is_admin { secret } else { "" },
            pending: backlog.map_or(0, |backlog| backlog.pending),
            oldest_pending_at: backlog.and_then(|backlog| backlog.oldest_pending_at),
            last_error: backlog.and_then(|backlog| backlog.last_error.clone()),
            etag: Tag::of(webhook),
        }
    }
}

async fn backlog_of(app: App, name: &Name) -> Result<Vec<Backlog>> {
    Ok(app.node.store.backlogs(Some(name)).await?)
}

fn show(webhook: &Webhook, backlogs: &[Backlog], caller: &Caller) -> Reply {
    let document = WebhookDoc::new(webhook, backlogs, caller);
    document.etag.reply(&document)
}

/// List the webhooks
#[utoipa::path(get, path = "/v1/webhooks", tag = "access", responses((status = 200, body = inline(Items<WebhookDoc>))))]
async fn list_webhooks(call: Call<Admin>, _: Input) -> Result {
    let backlogs = call.app.node.store.backlogs(None).await?;
    let state = call.state();
    Ok(Reply::json(
        &state
            .all::<Webhook>()
            .map(|webhook| WebhookDoc::new(webhook, &backlogs, &call.caller))
            .collect::<Items<_>>(),
    ))
}

/// Make or change a webhook
///
/// One that exists keeps its secret, and its deliveries.
#[utoipa::path(put, path = "/v1/webhooks/{name}", tag = "access", params(Guarded), request_body = WebhookRequest,
    responses((status = 200, body = WebhookDoc, headers(("ETag" = String)))))]
async fn put_webhook(call: Write<Admin>, input: Input<Name, Configuration<WebhookRequest>>) -> Result {
    let backlogs = backlog_of(call.app, &input.path).await?;
    call.commit(move |draft, caller| {
        input.check_preconditions::<Webhook>(draft, &input.path)?;
        Ok(show(&webhooks::put_webhook(draft, &input.path, &input.body.0)?, &backlogs, caller))
    })
    .await
}

/// Read a webhook
///
/// Errors: `not_found`.
#[utoipa::path(get, path = "/v1/webhooks/{name}", tag = "access", responses((status = 200, body = WebhookDoc, headers(("ETag" = String)))))]
async fn get_webhook(call: Call<Admin>, Input { path: name, .. }: Input<Name>) -> Result {
    let webhook = call.state().get::<Webhook>(&name).cloned().ok_or_else(|| not_found::<Webhook>(&name))?;
    Ok(show(&webhook, &backlog_of(call.app, &name).await?, &call.caller))
}

/// Delete a webhook
///
/// Errors: `not_found`.
#[utoipa::path(delete, path = "/v1/webhooks/{name}", tag = "access", params(Guarded), responses((status = 200, body = WebhookDoc)))]
async fn delete_webhook(call: Write<Admin>, input: Input<Name>) -> Result {
    call.commit(move |draft, caller| Ok(show(&*input.remove::<Webhook>(draft)?, &[], caller))).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct DeliveriesQuery {
    /// 200 by default.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<u32>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
    #[param(inline)]
    status: Option<DeliveryStatus>,
    /// Which deliveries come first, `newest` by default.
    #[param(inline)]
    order: Option<Order>,
}

/// List a webhook's deliveries
///
/// Errors: `not_found`, `invalid_cursor`.
#[utoipa::path(get, path = "/v1/webhooks/{name}/deliveries", tag = "access", params(DeliveriesQuery),
    responses((status = 200, body = inline(Page<Delivery>))))]
async fn list_deliveries(
    call: Call<Admin>,
    Input { path: name, query, .. }: Input<Name, Nothing, DeliveriesQuery>,
) -> Result {
    let (limit, after) = (paging::limit(query.limit)?, paging::read_cursor(query.cursor.as_deref())?);
    call.state().get::<Webhook>(&name).ok_or_else(|| not_found::<Webhook>(&name))?;
    let paging = Paging { after, newest_first: query.order != Some(Order::Oldest), limit: limit as i64 + 1 };
    let rows = call.app.node.store.deliveries(&name, query.status, paging).await?;
    Ok(Reply::json(&Page::of(&rows, limit, |(event_id, _)| event_id, |(_, delivery)| delivery)))
}
