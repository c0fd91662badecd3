//! This module says what every request passes on its way in and out: its id, its address, its method, the error
//! shape, the log.

use std::convert::Infallible;
use std::net::IpAddr;
use std::panic::AssertUnwindSafe;
use std::time::Instant;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, header};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use hyper::body::Incoming;
use smol_str::SmolStr;
use tower::Service;
use uuid::Uuid;

use super::client_ip::{ClientIp, client_ip};
use super::request_body::SharedBody;
use super::{App, gzip, memory};
use crate::domain::wire::{self, ErrorDoc};
use crate::domain::{ErrorCode, Refusal, check, limits};
use crate::engine::budget::Meter;
use crate::engine::metrics;
use crate::engine::traces::RequestSpan;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub struct RequestMiddleware {
    app: App,
    router: Router,
    /// The API's routes, to label metrics by. A layer that asked the router would cost several times as much.
    patterns: matchit::Router<String>,
}

/// What is kept of a request until it is answered. It is all copied, so that a held poll pins no read buffer.
struct RequestLog {
    began: Instant,
    id: HeaderValue,
    peer: IpAddr,
    ip: Option<IpAddr>,
    method: &'static str,
    route: Option<&'static str>,
    path: SmolStr,
    waits: bool,
}

impl RequestMiddleware {
    pub fn install(
        app: App,
        router: Router,
        routes: impl IntoIterator<Item = String>,
    ) -> anyhow::Result<&'static Self> {
        let mut patterns = matchit::Router::new();
        routes.into_iter().try_for_each(|route| patterns.insert(route.clone(), route))?;
        Ok(Box::leak(Box::new(Self { app, router, patterns })))
    }

    /// Answers one request.
    ///
    /// tower-http has layers for request ids, panics and compression. Together they cost an unchanged poll 5% more of the
    /// node's time, so the first two are done here, and its compression is run only on a reply that is large.
    pub fn handle(
        &'static self,
        peer: IpAddr,
        mut request: Request<Incoming>,
    ) -> impl Future<Output = Result<Response, Infallible>> {
        let overridden = override_method(&mut request);
        let log = self.note(peer, &request);
        let accepted_encodings = gzip::AcceptedEncodings::of(request.headers());
        let span =
            RequestSpan::begin(log.method, log.route, |name| request.headers().get(name)?.to_str().ok())
                .map(Box::new);
        request.extensions_mut().insert(ClientIp(log.ip));
        let (request, body) = SharedBody::split_from(request);
        let request = overridden.map(|()| request);

        let answer = async move {
            let route =
                |request: Request<Body>| AssertUnwindSafe(self.router.clone().call(request)).catch_unwind();
            let mut response = match (request, &span) {
                (Ok(request), None) => route(request).await.map_err(|_| Refusal::bug()).into_response(),
                (Ok(request), Some(span)) => {
                    Box::pin(span.around(route(request))).await.map_err(|_| Refusal::bug()).into_response()
                }
                (Err(refusal), _) => refusal.into_response(),
            };
            let reservation = memory::reserve_reply(self.app, &response).unwrap_or_else(|refusal| {
                response = refusal.into_response();
                None
            });
            let refusal = response.extensions_mut().remove::<Refusal>();
            if let Some(refusal) = &refusal {
                if let Some(budget) = refusal.details.get("budget").and_then(|budget| budget.as_str()) {
                    metrics::budget_refused(budget);
                }
                response.headers_mut().remove(header::CONTENT_LENGTH);
                *response.body_mut() = Body::from(wire::to_json(&ErrorDoc::new(refusal, log.id()), 0));
            }
            log.record(response.status().as_u16(), refusal.map(|refusal| refusal.code));
            if let Some(span) = span {
                span.end(response.status().as_u16(), log.id());
            }
            let is_body_read = match body {
                Some(body) if !body.is_end_stream() => Box::pin(body.discard_rest(log.began)).await,
                _ => true,
            };
            // A balancer must hold no idle connection to this node when it stops.
            if !is_body_read || self.app.node.is_draining() {
                response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            response.headers_mut().insert(REQUEST_ID, log.id);
            if gzip::is_worthwhile(&response) {
                response = Box::pin(gzip::compress(response, accepted_encodings)).await;
            }
            if let Some(reservation) = reservation {
                response = Box::pin(reservation.keep_until_sent(response)).await;
            }
            Ok(response)
        };
        memory::remembering_caller(Meter::measure(Box::pin(answer)))
    }

    fn note(&'static self, peer: IpAddr, request: &Request<Incoming>) -> RequestLog {
        let (uri, headers) = (request.uri(), request.headers());
        let route = self.patterns.at(uri.path()).ok().map(|found| found.value.as_str());
        RequestLog {
            began: Instant::now(),
            id: usable_request_id(headers).unwrap_or_else(new_request_id),
            peer,
            ip: client_ip(peer, headers, &self.app.config.trusted_proxies),
            method: method_name(request.method()),
            route,
            path: if route.is_some() { uri.path() } else { "(not an API route)" }.into(),
            waits: uri.query().is_some_and(|query| query.split('&').any(|pair| pair.starts_with("wait="))),
        }
    }
}

impl RequestLog {
    fn id(&self) -> &str {
        self.id.to_str().unwrap_or_default()
    }

    /// Logs the path but never the query, the body or a refusal's words, any of which may repeat a secret.
    fn record(&self, status: u16, error: Option<ErrorCode>) {
        let (method, ip) = (self.method, self.ip.unwrap_or(self.peer));
        let (path, took) = (self.path.as_str(), self.began.elapsed());
        metrics::request_answered(method, self.route.unwrap_or("other"), self.waits, status, took);

        let (error, ms) = (error.map(tracing::field::debug), took.as_micros() as f64 / 1_000.0);
        let is_routine =
            matches!(method, "GET" | "HEAD") || path.ends_with("/heartbeat") || path.ends_with("/search");
        // A flood that is being turned away must not fill the log as well.
        if (is_routine && status < 400) || status == 429 {
            tracing::debug!(request_id = self.id(), method, path, status, error, ms, %ip, "answered");
        } else {
            tracing::info!(request_id = self.id(), method, path, status, error, ms, %ip, "answered");
        }
    }
}

/// Returns the caller's request id, if it is fit for a log.
fn usable_request_id(headers: &HeaderMap) -> Option<HeaderValue> {
    let id = headers.get(REQUEST_ID)?.as_bytes();
    if (1..=limits::TEXT_CHARS).contains(&id.len()) && id.iter().all(|byte| (b' '..=b'~').contains(byte)) {
        return HeaderValue::from_bytes(id).ok();
    }
    None
}

fn new_request_id() -> HeaderValue {
    let mut text = [0; 32];
    HeaderValue::from_str(Uuid::new_v4().simple().encode_lower(&mut text))
        .unwrap_or(HeaderValue::from_static("-"))
}

/// Applies `POST …?_method=PATCH`, for clients that have only GET and POST.
fn override_method(request: &mut Request<Incoming>) -> Result<(), Refusal> {
    let query = request.uri().query().filter(|query| query.contains("_method")).unwrap_or_default();
    let Some((_, wanted)) = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "_method")
    else {
        return Ok(());
    };
    if request.method() != Method::POST {
        return Err(Refusal::invalid("_method", "only works on a POST; send the request as one"));
    }
    let known = [Method::PATCH, Method::PUT, Method::DELETE, Method::POST];
    let method = known.into_iter().find(|method| wanted.eq_ignore_ascii_case(method.as_str()));
    *request.method_mut() = method.ok_or_else(|| {
        Refusal::invalid(
            "_method",
            format_args!("must be PATCH, PUT or DELETE, got {}", check::quoted(&wanted)),
        )
    })?;
    Ok(())
}

/// A caller can make up methods, and each would be a new series of metrics.
fn method_name(method: &Method) -> &'static str {
    ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"]
        .into_iter()
        .find(|name| method == name)
        .unwrap_or("OTHER")
}
