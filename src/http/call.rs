//! The caller of a request. A handler's `Call<Who>` says who may call it, and that the view is current.

use std::marker::PhantomData;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use parking_lot::RwLockReadGuard;

use super::gate::ClientIp;
use super::{App, Result};
use crate::auth;
use crate::domain::{ApiKey, Caller, Code, Key, Name, Refusal, Role, Who};
use crate::view::State;

/// Who may make a call, as far as that is known without the record that it is about.
pub trait Audience {
    const NEEDS_CREDENTIAL: bool = true;
    const READS_CREDENTIAL: bool = true;
    const NEEDS_DATABASE: bool = true;

    fn admit(_: &Caller) -> Result<()> {
        Ok(())
    }
}

/// Whoever comes, even with no credential.
pub struct Anyone;
/// Any player or key.
pub struct SignedIn;
pub struct Player;
pub struct Keyholder;
pub struct Backend;
pub struct Admin;
/// Whoever comes for a token. They may still be sending the one that has expired, so it is not read.
pub struct SigningIn;
/// A backend key, as last known: metrics matter most when the database is out of reach.
pub struct Monitor;

impl Audience for Anyone {
    const NEEDS_CREDENTIAL: bool = false;
}

impl Audience for SigningIn {
    const NEEDS_CREDENTIAL: bool = false;
    const READS_CREDENTIAL: bool = false;
}

impl Audience for SignedIn {}

impl Audience for Monitor {
    const NEEDS_DATABASE: bool = false;

    fn admit(caller: &Caller) -> Result<()> {
        Backend::admit(caller)
    }
}

impl Audience for Player {
    fn admit(caller: &Caller) -> Result<()> {
        caller.player().map(drop)
    }
}

macro_rules! roles {
    ($($audience:ident: $role:ident),*) => {$(
        impl Audience for $audience {
            fn admit(caller: &Caller) -> Result<()> {
                caller.require(Role::$role)
            }
        }
    )*};
}

roles!(Keyholder: Community, Backend: Backend, Admin: Admin);

pub struct Call<A = SignedIn> {
    pub app: App,
    pub caller: Caller,
    /// The record whose change would shut this caller out: their ban, or their key.
    pub(super) standing: Option<Key>,
    audience: PhantomData<fn() -> A>,
}

impl<A> Call<A> {
    /// The live records, with every write that was acknowledged before this request began.
    pub fn state(&self) -> RwLockReadGuard<'static, State> {
        self.app.node.view.read()
    }

    /// Refuses a caller who has been banned, or whose key has been revoked, since the request began.
    pub(super) fn check_standing(&self, state: &State) -> Result<()> {
        match &self.standing {
            Some(Key::Ban(player)) => auth::check_ban(state, player, self.app.node.now()),
            Some(key) if state.records.find(key).is_none() => {
                Err(Code::Unauthenticated.because("the key has been revoked"))
            }
            _ => Ok(()),
        }
    }
}

impl Call<Anyone> {
    /// For a route that is open to all only if the operator says so.
    pub fn require_credential(&self) -> Result<()> {
        if self.caller.who == Who::Nobody { Err(no_credential()) } else { Ok(()) }
    }
}

impl<A: Audience> FromRequestParts<App> for Call<A> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, &app: &App) -> Result<Self> {
        let credential = if A::READS_CREDENTIAL { credential(parts)? } else { None };
        if credential.is_none() && A::NEEDS_CREDENTIAL {
            return Err(no_credential());
        }
        let node = &app.node;
        node.view.barrier().await.or_else(|refusal| if A::NEEDS_DATABASE { Err(refusal) } else { Ok(()) })?;
        let who = match credential {
            Some(credential) => {
                auth::identify(credential, app.admin_hash.as_deref(), &node.view.read(), node.now())?
            }
            None => Who::Nobody,
        };
        let standing = match &who {
            Who::Player(profile) => Some(Key::Ban(profile.player_id.clone())),
            Who::Key { name, .. } if *name != Name::ADMIN => {
                credential.and_then(ApiKey::id_in).map(Key::ApiKey)
            }
            _ => None,
        };
        let ClientIp(ip) = parts.extensions.get().copied().ok_or_else(no_credential)?;
        let caller = Caller { who, ip };
        app.throttle.admit(&caller)?;
        A::admit(&caller)?;
        Ok(Self { app, caller, standing, audience: PhantomData })
    }
}

fn credential(parts: &Parts) -> Result<Option<&str>> {
    let Some(header) = parts.headers.get(header::AUTHORIZATION) else { return Ok(None) };
    let text = header.to_str().map_err(|_| no_credential())?.trim();
    match text.split_once(' ').unwrap_or((text, "")) {
        ("", _) => Ok(None),
        (scheme, credential) if scheme.eq_ignore_ascii_case("bearer") => {
            Ok(Some(credential.trim()).filter(|text| !text.is_empty()))
        }
        _ => Err(no_credential()),
    }
}

fn no_credential() -> Refusal {
    Code::Unauthenticated.because("send the header Authorization: Bearer <token or key>")
}
