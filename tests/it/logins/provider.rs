//! An OpenID Connect provider on loopback. It signs with `aws-lc-rs`, not the server's JWT library.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair, RsaKeyPair};
use aws_lc_rs::{hmac, rsa};
use axum::http::StatusCode;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use parking_lot::Mutex;

use crate::harness::*;

pub enum Key {
    Rsa(RsaKeyPair),
    Ecdsa(EcdsaKeyPair),
    Ed25519(Ed25519KeyPair),
    Secret(Vec<u8>),
}

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

impl Key {
    pub fn rsa() -> Self {
        Self::Rsa(RsaKeyPair::generate(rsa::KeySize::Rsa2048).unwrap())
    }

    pub fn ecdsa() -> Self {
        Self::Ecdsa(EcdsaKeyPair::generate(&signature::ECDSA_P256_SHA256_FIXED_SIGNING).unwrap())
    }

    pub fn ed25519() -> Self {
        Self::Ed25519(Ed25519KeyPair::generate().unwrap())
    }

    pub fn jwk(&self, kid: &str) -> Value {
        match self {
            Self::Rsa(pair) => {
                let n = base64(pair.public_key().modulus().big_endian_without_leading_zero());
                json!({"kid": kid, "kty": "RSA", "n": n, "e": "AQAB"})
            }
            Self::Ecdsa(pair) => {
                let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
                json!({"kid": kid, "kty": "EC", "crv": "P-256", "x": base64(x), "y": base64(y)})
            }
            Self::Ed25519(pair) => {
                json!({"kid": kid, "kty": "OKP", "crv": "Ed25519", "x": base64(pair.public_key())})
            }
            Self::Secret(secret) => json!({"kid": kid, "kty": "oct", "k": base64(secret)}),
        }
    }

    pub fn sign(&self, kid: &str, claims: &Value) -> String {
        let token = |alg: &str, sign: &dyn Fn(&[u8]) -> String| {
            let header = json!({"alg": alg, "kid": kid, "typ": "JWT"});
            let signed = format!("{}.{}", base64(header.to_string()), base64(claims.to_string()));
            format!("{signed}.{}", sign(signed.as_bytes()))
        };
        match self {
            Self::Rsa(pair) => token("RS256", &|text| {
                let mut signed = vec![0; pair.public_modulus_len()];
                pair.sign(&signature::RSA_PKCS1_SHA256, &SystemRandom::new(), text, &mut signed).unwrap();
                base64(signed)
            }),
            Self::Ecdsa(pair) => {
                token("ES256", &|text| base64(pair.sign(&SystemRandom::new(), text).unwrap()))
            }
            Self::Ed25519(pair) => token("EdDSA", &|text| base64(pair.sign(text))),
            Self::Secret(secret) => {
                token("HS256", &|text| base64(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), text)))
            }
        }
    }
}

#[derive(Default)]
struct Shared {
    /// With none, a request is never answered.
    answer: Mutex<Option<(StatusCode, String)>>,
    fetches: AtomicUsize,
}

pub struct Provider {
    pub url: String,
    /// Published at first, under the id `first`.
    pub key: Key,
    shared: Arc<Shared>,
}

impl Provider {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let provider = Self { url, key: Key::ecdsa(), shared: Arc::default() };
        provider.publish(&[provider.key.jwk("first")]);

        let shared = provider.shared.clone();
        let jwks = axum::routing::get(async move || {
            shared.fetches.fetch_add(1, Ordering::Relaxed);
            let answer = shared.answer.lock().clone();
            match answer {
                Some(answer) => answer,
                None => std::future::pending().await,
            }
        });
        tokio::spawn(axum::serve(listener, axum::Router::new().route("/jwks", jwks)).into_future());
        provider
    }

    /// Starts one, and stores it as the issuer `name`.
    pub async fn trusted_by(app: &TestApp, name: &str) -> Self {
        let provider = Self::start().await;
        provider.store(app, name, json!({})).await;
        provider
    }

    pub async fn store(&self, app: &TestApp, name: &str, changes: Value) {
        let issuer =
            json!({"issuer": self.url, "audience": "game", "jwks_url": format!("{}/jwks", self.url)});
        app.admin().put(&format!("/v1/issuers/{name}"), changed(issuer, changes)).await.expect_ok();
    }

    pub fn publish(&self, keys: &[Value]) {
        self.answer(200, json!({"keys": keys}).to_string());
    }

    pub fn answer(&self, status: u16, body: String) {
        *self.shared.answer.lock() = Some((status.try_into().unwrap(), body));
    }

    pub fn hang(&self) {
        *self.shared.answer.lock() = None;
    }

    pub fn fetches(&self) -> usize {
        self.shared.fetches.load(Ordering::Relaxed)
    }

    /// Those of a good token for `ada`, but for `changes`, in which `null` leaves a claim out.
    pub fn claims(&self, changes: Value) -> Value {
        changed(
            json!({"iss": self.url, "aud": "game", "sub": "ada", "iat": now(), "exp": now() + 3600}),
            changes,
        )
    }

    pub fn token(&self, changes: Value) -> String {
        self.key.sign("first", &self.claims(changes))
    }
}

pub fn now() -> i64 {
    chrono::Utc::now().timestamp()
}

fn changed(mut object: Value, changes: Value) -> Value {
    let fields = object.as_object_mut().unwrap();
    fields.extend(changes.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    object
}

impl Caller {
    pub fn exchange(&self, id_token: &str) -> Request {
        self.post("/v1/auth/exchange", json!({"id_token": id_token}))
    }
}
