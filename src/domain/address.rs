//! Where a game is played, and which addresses a host may declare.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, ToSmolStr};
use utoipa::ToSchema;

use super::{Caller, Code, Network, Refusal, check};

/// The longest DNS name, which is ample for a relay's URI too.
const ADDRESS_CHARS: usize = 253;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Address {
    Socket {
        #[schema(value_type = String)]
        host: SmolStr,
        port: u16,
    },
    Uri {
        #[schema(value_type = String)]
        uri: SmolStr,
    },
}

impl Address {
    pub fn connect_string(&self) -> String {
        match self {
            Self::Socket { host, port } if host.contains(':') => format!("[{host}]:{port}"),
            Self::Socket { host, port } => format!("{host}:{port}"),
            Self::Uri { uri } => uri.to_string(),
        }
    }
}

/// `{port}` for the address that the request came from, `{port, host}`, `{port, proof}` or `{uri}`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(example = json!({"port": 7777}))]
pub struct AddressRequest {
    #[schema(minimum = 1, maximum = 65535)]
    pub port: Option<u16>,
    pub host: Option<String>,
    /// From `GET /v1/address`.
    pub proof: Option<String>,
    pub uri: Option<String>,
    /// Set once the node has vouched for `host`, by its proof or by `--trust-player-addresses`.
    #[serde(skip)]
    pub vouched: bool,
}

impl AddressRequest {
    /// The address to store. An untrusted host can't name a stranger's, or it could send a crowd there.
    pub fn resolve(&self, caller: &Caller, lan: bool) -> Result<Address, Refusal> {
        let trusted = self.vouched || caller.is_trusted();
        match (self.port, &self.host, &self.proof, &self.uri) {
            (None, None, None, Some(uri)) => {
                check::text("address.uri", Some(uri), ADDRESS_CHARS)?;
                if !trusted && !is_relay(uri) {
                    let desc = "address.uri must be a relay (steam.<digits>, EOS:<id> or relay:<code>) unless a trusted key sets it";
                    return Err(Code::Forbidden.because(desc).field("address.uri"));
                }
                Ok(Address::Uri { uri: uri.into() })
            }
            (Some(port), host, None, None) => {
                check::range("address.port", port, 1..=u16::MAX)?;
                let host = host.as_deref().map_or(Ok(caller.ip.to_smolstr()), tidy_host)?;
                let is_own = |ip: IpAddr| ip == caller.ip || (lan && Network::of(ip) == Network::Private);
                if !trusted && !host.parse().is_ok_and(is_own) {
                    let desc = format!(
                        "address.host may only be your own address, {}, or a private one for a lan session; \
                         leave it out, or send a proof from GET /v1/address",
                        caller.ip
                    );
                    return Err(Code::Forbidden.because(desc).field("address.host"));
                }
                Ok(Address::Socket { host, port })
            }
            _ => Err(Refusal::invalid("address", "must be {port}, {port, host}, {port, proof} or {uri}")),
        }
    }
}

fn tidy_host(host: &str) -> Result<SmolStr, Refusal> {
    let bare = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(host);
    match bare.parse::<IpAddr>() {
        Ok(ip) => Ok(ip.to_canonical().to_smolstr()),
        Err(_) if host.len() <= ADDRESS_CHARS && is_word(host, b"._-") => Ok(host.into()),
        Err(_) => Err(Refusal::invalid(
            "address.host",
            format_args!("must be an IP address or a DNS name, without a port, got {}", check::quoted(host)),
        )),
    }
}

fn is_relay(uri: &str) -> bool {
    let Some((scheme, rest)) =
        ["steam.", "EOS:", "relay:"].iter().find_map(|&scheme| Some((scheme, uri.strip_prefix(scheme)?)))
    else {
        return false;
    };
    let (id, suffix) = rest.split_once(':').map_or((rest, None), |(id, suffix)| (id, Some(suffix)));
    // No `@`, `/` or `?`: an engine's URL parser could read what follows as another host or as options.
    is_word(id, b"_-")
        && (scheme != "steam." || id.bytes().all(|byte| byte.is_ascii_digit()))
        && suffix.is_none_or(|suffix| is_word(suffix, b"_-:"))
}

fn is_word(text: &str, punctuation: &[u8]) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || punctuation.contains(&byte))
}
