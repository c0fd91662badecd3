//! This module defines the caller of a request. A handler's `Call<Who>` says who may call it, and that the view is
//! current. A handler that only commits a rule takes a `Write<Who>`, and spares itself the barrier.

use std::borrow::Cow;
use std::marker::PhantomData;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::RwLockReadGuard;

use super::admission::{Admission, CallKind};
use super::audience::{Audience, Backend, SignedIn, SigningIn};
use super::client_ip::ClientIp;
use super::guesses::Guess;
use super::memory::{self, LARGE_BODY_BYTES};
use super::{App, Result};
use crate::domain::{Caller, ErrorCode, Identity, KeyId, Refusal};
use crate::engine::budget::Budget;
use crate::engine::view::ViewState;
use crate::server::auth::{self, Grantor, RevocationCheck, Signer};

pub struct Call<A = SignedIn, const CURRENT: bool = true> {
    pub app: App,
    pub caller: Caller,
    pub(super) revocation: Option<RevocationCheck>,
    /// This is set if the request has a code or a password, and holds the refusal if it has no tries left.
    pub(super) guess: Option<Box<Result<Guess>>>,
    pub(super) admission: Admission,
    audience: PhantomData<fn() -> A>,
}

/// A call that can't read the view, which may be behind. Its commit checks all that its rule reads.
pub type Write<A = SignedIn> = Call<A, false>;

impl<A> Call<A> {
    /// Returns the live records, with every write that was acknowledged before this request began.
    pub fn state(&self) -> RwLockReadGuard<'static, ViewState> {
        self.app.node.view.read()
    }
}

impl<A, const CURRENT: bool> Call<A, CURRENT> {
    /// Lets the caller's other calls run while this one waits for something that costs nothing.
    pub fn give_up_turn(&mut self) {
        self.admission.give_up_turn();
    }

    /// Marks this call as a guess at a code or a password, which was wrong if its write is refused with `wrong`.
    pub async fn count_as_guess(&mut self, wrong: ErrorCode) {
        if self.app.config.rate_limit > 0 {
            self.guess = Some(Box::new(self.app.guesses.admit(&self.caller, wrong).await));
        }
    }
}

impl Call<Backend> {
    /// Returns the key that is calling, as the tokens that it mints name it.
    pub fn as_grantor(&self) -> Result<Grantor> {
        if let Some(id) = self.key_id() {
            return Ok(Grantor::Key(id));
        }
        let admin_hash = self.app.admin_hash.as_deref().unwrap_or_default();
        Ok(Grantor::Admin(Signer::of(&self.state())?.admin_key_fingerprint(admin_hash).clone()))
    }
}

impl Call<SigningIn> {
    /// Takes one of the tries that an address has at Steam, which is spent if the ticket turns out to be bad.
    pub async fn take_steam_try(&self) -> Result<Guess> {
        self.app.steam_tries.admit(&self.caller, ErrorCode::Unauthenticated).await
    }

    /// Refuses an address that has signed in too many guests, and otherwise counts one more.
    pub fn count_guest(&self) -> Result<()> {
        self.admission.check(Budget::GuestSignIns)?;
        self.admission.charge(Budget::GuestSignIns, 1);
        Ok(())
    }
}

impl<A> Call<A> {
    /// Returns the id of the stored key that is calling.
    pub fn key_id(&self) -> Option<KeyId> {
        self.revocation.as_ref()?.key_id()
    }

    /// Refuses a caller with no credential, on a route that is open to all only if the operator says so.
    pub fn require_credential(&self) -> Result<()> {
        if self.caller.identity == Identity::Nobody { Err(no_credential()) } else { Ok(()) }
    }
}

impl<A: Audience, const CURRENT: bool> FromRequestParts<App> for Call<A, CURRENT> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, &app: &App) -> Result<Self> {
        let credential =
            if A::TERMS.reads_credential { credential(parts, A::TERMS.takes_basic)? } else { None };
        if credential.is_none() && A::TERMS.needs_credential {
            return Err(no_credential());
        }
        let node = &app.node;
        let identify = || match &credential {
            Some(text) => auth::identify(text, app.admin_hash.as_deref(), &node.view.read(), node.now()),
            None => Ok((Identity::Nobody, None)),
        };
        // A write needs no barrier to let a caller in, since its commit checks again. But a view that is behind
        // may lack a new key or keep a lifted ban, so it is never reason to refuse.
        let (who, revocation) = if !CURRENT
            && node.view.is_connected()
            && let Ok(known) = identify()
        {
            known
        } else {
            let caught_up = node.view.barrier().await;
            if A::TERMS.needs_database {
                caught_up?;
            }
            identify()?
        };
        let ClientIp(ip) = parts.extensions.get().copied().ok_or_else(no_credential)?;
        let caller = Caller { identity: who, ip };
        let kind = if A::TERMS.is_essential && !has_large_body(parts) {
            CallKind::Essential
        } else if CURRENT {
            CallKind::Read
        } else {
            CallKind::Write
        };
        let admission = Admission::of(&node.budgets, &caller, kind).await?;
        memory::remember_caller(&caller);
        A::TERMS.admit(&caller, &parts.method)?;
        Ok(Self { app, caller, revocation, guess: None, admission, audience: PhantomData })
    }
}

/// No essential call takes a body, so one that has a large body is treated as any other write.
fn has_large_body(parts: &Parts) -> bool {
    let length =
        parts.headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    length.is_some_and(|length: usize| length > LARGE_BODY_BYTES)
}

fn credential(parts: &Parts, takes_basic: bool) -> Result<Option<Cow<'_, str>>> {
    let Some(header) = parts.headers.get(header::AUTHORIZATION) else { return Ok(None) };
    let text = header.to_str().map_err(|_| no_credential())?.trim();
    match text.split_once(' ').unwrap_or((text, "")) {
        ("", _) => Ok(None),
        (scheme, credential) if scheme.eq_ignore_ascii_case("bearer") => {
            Ok(Some(credential.trim()).filter(|text| !text.is_empty()).map(Cow::Borrowed))
        }
        (scheme, encoded) if takes_basic && scheme.eq_ignore_ascii_case("basic") => {
            basic_password(encoded.trim()).map(|password| Some(password.into())).ok_or_else(no_credential)
        }
        _ => Err(no_credential()),
    }
}

fn basic_password(encoded: &str) -> Option<String> {
    let pair = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    Some(pair.split_once(':')?.1.to_owned())
}

fn no_credential() -> Refusal {
    ErrorCode::Unauthenticated.because("send the header Authorization: Bearer <token or key>")
}
