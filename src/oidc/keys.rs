//! A provider's published signing keys (a JWKS): fetching them, and reading them.

use std::time::Duration;

use anyhow::{Context, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, DecodingKey, Header};
use serde::Deserialize;
use serde_json::Value;

/// Short enough that a sign-in gets its 503 within 3 s.
const FETCH_TIMEOUT: Duration = Duration::from_millis(2_500);
const DOCUMENT_BYTES: usize = 256 << 10;
/// A token that names no key is tried against each, so this bounds its work.
const KEYS_TRIED: usize = 8;

pub struct Keys(Vec<Key>);

struct Key {
    id: Option<String>,
    algorithm: Option<Algorithm>,
    public: DecodingKey,
}

impl Keys {
    pub async fn fetch(url: &str) -> anyhow::Result<Self> {
        // Fetches are minutes apart, so there is no connection worth keeping. Building a client
        // reads the system's certificates from disk.
        let builder = reqwest::Client::builder().timeout(FETCH_TIMEOUT).user_agent("muster");
        let builder = builder.redirect(reqwest::redirect::Policy::none());
        let client = tokio::task::spawn_blocking(|| builder.build()).await??;

        let mut reply = client.get(url).send().await.map_err(reqwest::Error::without_url)?;
        ensure!(reply.status().is_success(), "it answered {}", reply.status());
        let mut document = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(reqwest::Error::without_url)? {
            document.extend_from_slice(&chunk);
            ensure!(document.len() <= DOCUMENT_BYTES, "it sent more than {DOCUMENT_BYTES} bytes");
        }
        Self::read(&document)
    }

    /// Skips what it can't use: one odd key must not stop sign-ins by the others.
    fn read(document: &[u8]) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Jwks {
            keys: Vec<Value>,
        }

        let jwks: Jwks = serde_json::from_slice(document).context("it is not a JSON Web Key Set")?;
        let keys: Vec<Key> = jwks.keys.iter().filter_map(Key::read).collect();
        ensure!(!keys.is_empty(), "it holds no RSA, EC or Ed25519 signing key");
        Ok(Self(keys))
    }

    /// The keys that may have signed a token with this header.
    pub fn fitting(&self, header: &Header) -> Vec<DecodingKey> {
        let fits = |key: &&Key| {
            (header.kid.is_none() || key.id.is_none() || key.id == header.kid)
                && key.public.family() == header.alg.family()
                && key.algorithm.is_none_or(|algorithm| algorithm == header.alg)
        };
        self.0.iter().filter(fits).take(KEYS_TRIED).map(|key| key.public.clone()).collect()
    }
}

impl Key {
    fn read(jwk: &Value) -> Option<Self> {
        let text = |name: &str| jwk.get(name)?.as_str();
        if text("use").is_some_and(|purpose| purpose != "sig") {
            return None;
        }
        let public = match text("kty")? {
            "RSA" => DecodingKey::from_rsa_raw_components(&integer(text("n")?)?, &integer(text("e")?)?),
            "EC" => DecodingKey::from_ec_components(text("x")?, text("y")?).ok()?,
            "OKP" => DecodingKey::from_ed_components(text("x")?).ok()?,
            _ => return None,
        };
        let algorithm = text("alg").map(str::parse).transpose().ok()?;
        Some(Self { id: text("kid").map(Into::into), algorithm, public })
    }
}

/// Some providers pad these, use plain base64, or keep Java's sign byte, though RFC 7518 says not to.
fn integer(encoded: &str) -> Option<Vec<u8>> {
    let encoded = encoded.trim_end_matches('=').replace('+', "-").replace('/', "_");
    let bytes = URL_SAFE_NO_PAD.decode(encoded).ok()?;
    Some(bytes.into_iter().skip_while(|&byte| byte == 0).collect())
}
