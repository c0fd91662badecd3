//! What every request passes on its way in and out: its id, its address, its method, the error shape, the log.

use std::net::{IpAddr, SocketAddr};
use std::panic::AssertUnwindSafe;
use std::sync::Once;
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::MatchedPath;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Uri, header};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use hyper::body::Incoming;
use ipnet::IpNet;
use tower::Service;

use super::App;
use crate::domain::{Code, Network, Refusal, check, limits};
use crate::telemetry::metrics;
use crate::wire::{self, ErrorDoc};

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");

/// The address of the client itself, behind any trusted proxies.
#[derive(Clone, Copy)]
pub struct ClientIp(pub IpAddr);

/// The pattern of the route that answered.
#[derive(Clone)]
pub struct Route(MatchedPath);

/// Carries the route's pattern out of the router, for metrics to be labelled by.
pub async fn label_route(route: MatchedPath, mut response: Response) -> Response {
    response.extensions_mut().insert(Route(route));
    response
}

pub fn pass(
    app: App,
    router: &Router,
    peer: IpAddr,
    mut request: Request<Incoming>,
) -> impl Future<Output = Response> + use<> {
    let began = Instant::now();
    let request_id = request_id(request.headers());
    let ip = client_ip(peer, request.headers(), &app.node.config.trusted_proxies);
    request.extensions_mut().insert(ClientIp(ip));
    let overridden = override_method(&mut request);
    let (method, uri) = (method_name(request.method()), request.uri().clone());
    let answer = overridden.map(|()| AssertUnwindSafe(router.clone().call(request)).catch_unwind());

    async move {
        let mut response = match answer {
            Ok(answer) => answer.await.map_or_else(
                |_| {
                    Code::Unavailable
                        .because("this call met a bug in Muster, which its log shows")
                        .into_response()
                },
                IntoResponse::into_response,
            ),
            Err(refusal) => refusal.into_response(),
        };
        let id = request_id.to_str().unwrap_or_default();
        let refusal = response.extensions_mut().remove::<Refusal>();
        if let Some(refusal) = &refusal {
            response.headers_mut().remove(header::CONTENT_LENGTH);
            *response.body_mut() = Body::from(wire::render(&ErrorDoc::new(refusal, id)).json);
        }
        record(&response, refusal.as_ref(), method, &uri, ip, id, began);
        if app.node.is_draining() {
            // So that a balancer holds no idle connection to this node when it stops.
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        response.headers_mut().insert(REQUEST_ID, request_id);
        response
    }
}

/// Logs the path but never the query, the body or a refusal's words, any of which may repeat a secret.
fn record(
    response: &Response,
    refusal: Option<&Refusal>,
    method: &'static str,
    uri: &Uri,
    ip: IpAddr,
    request_id: &str,
    began: Instant,
) {
    let route = response.extensions().get::<Route>().map(|route| route.0.as_str());
    let (status, took) = (response.status().as_u16(), began.elapsed());
    let wait = uri.query().is_some_and(|query| query.split('&').any(|pair| pair.starts_with("wait=")));
    metrics::request_answered(method, route.unwrap_or("unknown"), wait, status, took);

    let path = if route.is_some() { uri.path() } else { "(no such route)" };
    let error = refusal.map(|refusal| tracing::field::debug(refusal.code));
    let ms = took.as_micros() as f64 / 1_000.0;
    let is_routine =
        matches!(method, "GET" | "HEAD") || path.ends_with("/heartbeat") || path.ends_with("/search");
    // A flood that is being turned away must not fill the log as well.
    if (is_routine && status < 400) || status == 429 {
        tracing::debug!(request_id, method, path, status, error, ms, %ip, "answered");
    } else {
        tracing::info!(request_id, method, path, status, error, ms, %ip, "answered");
    }
}

pub fn new_request_id() -> String {
    format!("{:016x}", rand::random::<u64>())
}

fn request_id(headers: &HeaderMap) -> HeaderValue {
    let is_sane = |id: &&HeaderValue| {
        (1..=limits::TEXT_CHARS).contains(&id.len())
            && id.as_bytes().iter().all(|byte| (b' '..=b'~').contains(byte))
    };
    let given = headers.get(REQUEST_ID).filter(is_sane).cloned();
    given.or_else(|| new_request_id().try_into().ok()).unwrap_or(HeaderValue::from_static("-"))
}

/// The last address in `X-Forwarded-For` that is not a trusted proxy. Whatever comes before it may be forged.
fn client_ip(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    let is_proxy = |ip: IpAddr| proxies.iter().any(|network| network.contains(&ip));
    if !is_proxy(peer) && Network::of(peer) == Network::Private && headers.contains_key(FORWARDED_FOR) {
        static WARNED: Once = Once::new();
        WARNED.call_once(|| {
            tracing::warn!(%peer, "ignoring X-Forwarded-For from an address that is not in --trusted-proxies; if that is your load balancer, every host will be listed at its address");
        });
    }
    let mut hops = headers
        .get_all(FORWARDED_FOR)
        .iter()
        .rev()
        .flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
    let mut client = peer;
    while is_proxy(client) {
        let hop = hops.next().and_then(|hop| str::from_utf8(hop.trim_ascii()).ok());
        match hop.and_then(|hop| {
            hop.parse().ok().or_else(|| hop.parse::<SocketAddr>().ok().map(|socket| socket.ip()))
        }) {
            Some(ip) => client = IpAddr::to_canonical(&ip),
            None => break,
        }
    }
    client
}

/// `POST …?_method=PATCH`, for clients that have only GET and POST.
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
