//! An OpenID Connect provider whose ID tokens sign players in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Refusal, check, limits};

/// The most claims that an issuer may name in one map.
const CLAIMS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(example = json!({
    "issuer": "https://login.example.com",
    "audience": "my-game",
    "jwks_url": "https://login.example.com/.well-known/jwks.json",
}))]
pub struct Issuer {
    /// A token's `iss` must be exactly this.
    pub issuer: String,
    /// A token's `aud` must be or contain this.
    pub audience: String,
    /// Where the provider publishes its signing keys.
    pub jwks_url: String,
    /// Put before a token's `sub` to make the player id, so that two providers can't name one player.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player_id_prefix: Option<String>,
    /// A token must have all of these claims, such as Epic's deployment id `pfdid`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub required_claims: BTreeMap<String, String>,
    /// A token with any of these claims signs in a guest, such as Unity's `sign_in_provider: anonymous`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub guest_claims: BTreeMap<String, String>,
}

impl Issuer {
    pub fn check(&self) -> Result<(), Refusal> {
        for (field, value) in [("issuer", &self.issuer), ("audience", &self.audience)] {
            if value.is_empty() {
                return Err(Refusal::invalid(field, "must not be empty"));
            }
            check::text(field, Some(value), limits::URL_CHARS)?;
        }
        check::url("jwks_url", &self.jwks_url)?;
        check::text("player_id_prefix", self.player_id_prefix.as_deref(), limits::NAME_CHARS)?;
        for (field, claims) in
            [("required_claims", &self.required_claims), ("guest_claims", &self.guest_claims)]
        {
            check::count(field, claims.len(), CLAIMS)?;
            for text in claims.iter().flat_map(|(name, value)| [name, value]) {
                check::text(field, Some(text), limits::MESSAGE_CHARS)?;
            }
        }
        Ok(())
    }
}
