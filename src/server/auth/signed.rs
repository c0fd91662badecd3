//! This module says what Muster signs: players' tokens and address proofs.
//!
//! Each is `<kind and version>.<claims>.<HMAC-SHA256>`. Only Muster reads them, and it reads one on every
//! poll, so they have none of a JWT's header or choice of algorithm.

use std::net::IpAddr;

use aws_lc_rs::digest::SHA256_OUTPUT_LEN;
use aws_lc_rs::hmac;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::domain::{Caller, ErrorCode, KeyId, Name, PlayerId, Profile, Refusal, Secret, Time};
use crate::engine::store;
use crate::engine::view::ViewState;

const TOKEN: &str = "mt1";
const PROOF: &str = "mp1";
const PROOF_SECS: u32 = 600;

/// A token holds when it expires, the player's id, their display name, whether they are a guest, who vouched for them, and
/// its generation.
#[derive(Serialize, Deserialize)]
struct TokenClaims(
    i64,
    PlayerId,
    Option<SmolStr>,
    bool,
    #[serde(default)] Option<Grantor>,
    #[serde(default)] i64,
);

/// All that a token stands on, any of which can be taken away.
#[derive(Clone)]
pub struct Grant {
    pub grantor: Option<Grantor>,
    /// This is the player's [`crate::domain::TokenRevocation::generation`] when the token was made, or 0.
    pub generation: i64,
    pub secret_serial: u32,
}

/// What a token was granted on. The token dies with it. A guest's own sign-in has none.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grantor {
    Key(KeyId),
    /// This is `--admin-key`, named by its [`Signer::admin_key_fingerprint`].
    Admin(SmolStr),
    Issuer(Name),
    Steam,
}

/// A proof holds when it expires, the address, and the caller whom it is good for.
type ProofClaims = (i64, IpAddr, Option<String>);

pub struct Signer<'a>(&'a Secret);

impl<'a> Signer<'a> {
    pub fn of(state: &'a ViewState) -> Result<Self, Refusal> {
        state.get::<Secret>(&Secret::NAME).map(|secret| Self(secret)).ok_or_else(store::unavailable)
    }

    pub fn token(
        &self,
        profile: &Profile,
        grantor: Option<Grantor>,
        generation: i64,
        expires_at: Time,
    ) -> String {
        let Profile { player_id, display_name, guest } = profile.clone();
        self.sign(
            TOKEN,
            &TokenClaims(expires_at.millis(), player_id, display_name, guest, grantor, generation),
        )
    }

    /// Returns `None` if this is not a token that Muster signed.
    pub fn read_token(&self, text: &str, now: Time) -> Option<Result<(Profile, Grant), Refusal>> {
        let (TokenClaims(expires_ms, player_id, display_name, guest, grantor, generation), secret_serial) =
            self.verify(TOKEN, text, now)?;
        Some(if now.millis() < expires_ms {
            Ok((Profile { player_id, display_name, guest }, Grant { grantor, generation, secret_serial }))
        } else {
            Err(ErrorCode::TokenExpired
                .because(format!("the token expired at {}; sign in again", Time::from_millis(expires_ms))))
        })
    }

    pub fn proof(&self, ip: IpAddr, caller: &Caller, now: Time) -> String {
        let claims: ProofClaims = (now.plus_secs(PROOF_SECS).millis(), ip, caller.canonical());
        self.sign(PROOF, &claims)
    }

    /// Returns the address that `caller` was seen at.
    pub fn read_proof(&self, text: &str, caller: &Caller, now: Time) -> Option<IpAddr> {
        let ((expires_ms, ip, owner), _) = self.verify::<ProofClaims>(PROOF, text, now)?;
        (now.millis() < expires_ms && owner == caller.canonical()).then_some(ip)
    }

    /// Returns a hash of `text` that can't be used to guess at it.
    pub fn fingerprint(&self, text: &str) -> String {
        BASE64.encode(hmac::sign(self.0.fingerprint_key().hmac(), format!("request.{text}").as_bytes()))
    }

    /// Tells one `--admin-key` from another, given its hash, and says nothing of either.
    pub fn admin_key_fingerprint(&self, admin_hash: &str) -> &SmolStr {
        self.0.admin_key_fingerprint.get_or_init(|| self.fingerprint(admin_hash)[..12].into())
    }

    fn sign(&self, kind: &str, claims: &impl Serialize) -> String {
        let signed = format!("{kind}.{}", BASE64.encode(serde_json::to_vec(claims).unwrap_or_default()));
        format!("{signed}.{}", BASE64.encode(hmac::sign(self.0.current.hmac(), signed.as_bytes())))
    }

    /// Returns the claims, and the serial of the key that signed them.
    fn verify<T: DeserializeOwned>(&self, kind: &str, text: &str, now: Time) -> Option<(T, u32)> {
        let (signed, tag) = text.rsplit_once('.')?;
        let (claims, mut buffer) = (signed.strip_prefix(kind)?.strip_prefix('.')?, [0; SHA256_OUTPUT_LEN]);
        let tag = BASE64.decode_slice(tag, &mut buffer).ok().map(|length| &buffer[..length])?;
        let key =
            self.0.accepted_keys(now).find(|key| hmac::verify(key.hmac(), signed.as_bytes(), tag).is_ok())?;
        Some((serde_json::from_slice(&BASE64.decode(claims).ok()?).ok()?, key.serial))
    }
}
