//! These routes are for the issuers whose ID tokens sign players in.

use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::openapi::Guarded;
use crate::domain::access::issuers;
use crate::domain::wire::Items;
use crate::domain::{Issuer, Name, NamedIssuer, not_found};
use crate::server::http::{Admin, Call, Configuration, Input, Reply, Result, Tag, Write};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_issuers)).routes(routes!(put_issuer, get_issuer, delete_issuer))
}

#[derive(Serialize, ToSchema)]
#[schema(as = NamedIssuer)]
struct IssuerDoc<'a> {
    name: &'a Name,
    #[serde(flatten)]
    settings: &'a Issuer,
    /// For `If-Match`.
    #[schema(value_type = String)]
    etag: Tag,
}

impl<'a> IssuerDoc<'a> {
    fn new(issuer: &'a NamedIssuer) -> Self {
        Self { name: &issuer.name, settings: &issuer.settings, etag: Tag::of(issuer) }
    }
}

fn show(issuer: &NamedIssuer) -> Reply {
    let document = IssuerDoc::new(issuer);
    document.etag.reply(&document)
}

/// List the issuers
#[utoipa::path(get, path = "/v1/issuers", tag = "access", responses((status = 200, body = inline(Items<IssuerDoc>))))]
async fn list_issuers(call: Call<Admin>, _: Input) -> Result {
    Ok(Reply::json(
        &call.state().all::<NamedIssuer>().map(|issuer| IssuerDoc::new(issuer)).collect::<Items<_>>(),
    ))
}

/// Trust an issuer of ID tokens
#[utoipa::path(put, path = "/v1/issuers/{name}", tag = "access", params(Guarded), request_body = Issuer,
    responses((status = 200, body = IssuerDoc, headers(("ETag" = String)))))]
async fn put_issuer(call: Write<Admin>, input: Input<Name, Configuration<Issuer>>) -> Result {
    let issuer = NamedIssuer { name: input.path.clone(), settings: input.body.0.clone() };
    call.commit(move |draft, _| {
        input.check_preconditions::<NamedIssuer>(draft, &issuer.name)?;
        issuers::put_issuer(draft, &issuer).map(|()| show(&issuer))
    })
    .await
}

/// Read an issuer
///
/// Errors: `not_found`.
#[utoipa::path(get, path = "/v1/issuers/{name}", tag = "access", responses((status = 200, body = IssuerDoc, headers(("ETag" = String)))))]
async fn get_issuer(call: Call<Admin>, Input { path: name, .. }: Input<Name>) -> Result {
    Ok(show(call.state().get::<NamedIssuer>(&name).ok_or_else(|| not_found::<NamedIssuer>(&name))?))
}

/// Stop trusting an issuer
///
/// The tokens that were exchanged at it stop working.
///
/// Errors: `not_found`.
#[utoipa::path(delete, path = "/v1/issuers/{name}", tag = "access", params(Guarded), responses((status = 200, body = IssuerDoc)))]
async fn delete_issuer(call: Write<Admin>, input: Input<Name>) -> Result {
    call.commit(move |draft, _| Ok(show(&*input.remove::<NamedIssuer>(draft)?))).await
}
