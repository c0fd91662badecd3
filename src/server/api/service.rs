//! These routes are for maintenance, and for the builds that may play.

use serde::Serialize;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::openapi::Guarded;
use crate::domain::access::service;
use crate::domain::{Caller, Maintenance, Role, Service};
use crate::server::http::{Admin, Anyone, Call, Configuration, Input, OrMonitor, Reply, Result, Tag, Write};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_service, put_service))
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
struct ServiceStatus {
    /// While this is set, players start no new game.
    maintenance: Option<Maintenance>,
    /// If set, players start games only with one of these builds.
    builds: Option<Vec<String>>,
}

/// The ETag is made of what the caller is shown, so it tells nobody else of the testers.
fn show(Service { mut maintenance, builds }: Service, caller: &Caller) -> Reply {
    if let Some(maintenance) = &mut maintenance
        && !matches!(caller.role(), Some(Role::Admin | Role::Support))
    {
        maintenance.allow_player_ids = None;
    }
    let status = ServiceStatus { maintenance, builds };
    Tag::of(&status).reply(&status)
}

/// Is the service open?
///
/// This needs no credential, so that a game can ask before it signs in.
#[utoipa::path(get, path = "/v1/service", tag = "operations", security((), ("bearer" = [])),
    responses((status = 200, body = ServiceStatus, headers(("ETag" = String)))))]
async fn get_service(call: Call<OrMonitor<Anyone>>, _: Input) -> Result {
    let service = call.state().get::<Service>(&Service::NAME).map(|service| Service::clone(service));
    Ok(show(service.unwrap_or_default(), &call.caller))
}

/// Start or end maintenance, and set the builds
///
/// For an admin key. The body replaces what is stored, so `{}` opens the service to every build. In maintenance, waiting
/// tickets are cancelled.
#[utoipa::path(put, path = "/v1/service", tag = "operations", params(Guarded), request_body = Service,
    responses((status = 200, body = ServiceStatus, headers(("ETag" = String)))))]
async fn put_service(call: Write<Admin>, input: Input<(), Configuration<Service>>) -> Result {
    call.commit(move |draft, caller| {
        input
            .check_tag("service", Some(Tag::of(&draft.get::<Service>(&Service::NAME).unwrap_or_default())))?;
        Ok(show(service::put_service(draft, &input.body.0)?, caller))
    })
    .await
}
