//! What an ID token says: which stored issuer it is meant for, and who the player is.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::refused;
use crate::domain::{Issuer, Profile, Refusal, check, limits};

/// Where providers put a name to show, in order of preference. `dn` is Epic's.
const NAME_CLAIMS: [&str; 4] = ["preferred_username", "nickname", "dn", "name"];

#[derive(Deserialize)]
pub struct Claims(Map<String, Value>);

impl Claims {
    /// The first stored issuer that this token satisfies. Several may share an `iss`: a game's
    /// clients, or its environments.
    pub fn issuer_among<'a>(&self, issuers: &'a [Issuer]) -> Result<&'a Issuer, Refusal> {
        let iss = self.text("iss").ok_or_else(|| refused("has no iss claim"))?;
        let mut fitting: Vec<&Issuer> = issuers.iter().filter(|issuer| issuer.issuer == iss).collect();
        if fitting.is_empty() {
            let iss = check::quoted(iss);
            return Err(refused(format_args!("is from {iss}; store that issuer with PUT /v1/issuers/NAME")));
        }
        fitting.retain(|issuer| self.has("aud", &issuer.audience));
        let Some(first) = fitting.first() else {
            return Err(refused("is for another audience; its aud claim must hold the issuer's audience"));
        };
        fitting.iter().copied().find(|issuer| self.lacks(issuer).is_none()).ok_or_else(|| {
            let name = self.lacks(first).unwrap_or_default();
            refused(format_args!("does not have the {name} claim that its issuer's required_claims ask for"))
        })
    }

    pub fn issued_after(&self, secs_since_1970: u64) -> bool {
        self.0.get("iat").and_then(Value::as_f64).is_some_and(|iat| iat > secs_since_1970 as f64)
    }

    pub fn profile(&self, issuer: &Issuer) -> Result<Profile, Refusal> {
        let sub = self.text("sub").ok_or_else(|| refused("needs a sub claim that is a string"))?;
        let prefix = issuer.player_id_prefix.as_deref().unwrap_or_default();
        let player_id = format!("{prefix}{sub}")
            .parse()
            .map_err(|problem| refused(format_args!("has a sub that makes no player id, which {problem}")))?;
        let mut names = NAME_CLAIMS.iter().filter_map(|claim| self.text(claim));
        Ok(Profile {
            player_id,
            display_name: names.find(|name| check::line(name, limits::TEXT_CHARS).is_ok()).map(Into::into),
            guest: issuer.guest_claims.iter().any(|(name, value)| self.has(name, value)),
        })
    }

    /// The first of the issuer's required claims that this token does not have.
    fn lacks<'a>(&self, issuer: &'a Issuer) -> Option<&'a str> {
        issuer.required_claims.iter().find(|(name, value)| !self.has(name, value)).map(|(name, _)| &**name)
    }

    /// Whether the claim is `wanted`, or a list that holds it.
    fn has(&self, name: &str, wanted: &str) -> bool {
        match self.0.get(name) {
            Some(Value::String(value)) => value == wanted,
            Some(Value::Array(values)) => values.iter().any(|value| value == wanted),
            Some(Value::Bool(value)) => wanted.parse() == Ok(*value),
            _ => false,
        }
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str().filter(|text| !text.is_empty())
    }
}
