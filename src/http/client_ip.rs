//! The address of the client itself, behind any trusted proxies.

use std::net::{IpAddr, SocketAddr};
use std::sync::Once;

use axum::http::{HeaderMap, HeaderName};
use ipnet::IpNet;

use crate::domain::Network;

const FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");

/// As the gate hands it on to the handler.
#[derive(Clone, Copy)]
pub struct ClientIp(pub IpAddr);

/// The last address in `X-Forwarded-For` that is not a trusted proxy. Whatever comes before it may be forged.
pub fn client_ip(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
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
