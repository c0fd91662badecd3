//! The calls that workloads are made of, each with the check of its reply.

use anyhow::{Result, ensure};

use super::catalogue::{PAGE, Search};
use super::connection::Request;
use super::load::Caller;
use super::world::{Player, Session, World};
use crate::client::list;

/// One search in so many is checked in full, which costs more than the server spent on it.
const AUDIT_ONE_IN: usize = 500;

/// A player's request for their own list.
pub fn own_list(token: &str, query: &str) -> Request {
    Request::new("GET", format_args!("/v1/players/me/sessions{query}"), token)
}

impl World {
    fn any(&self) -> &Session {
        &self.sessions[rand::random_range(0..self.sessions.len())]
    }

    pub fn any_session(&self) -> &str {
        &self.any().id
    }

    pub fn any_token(&self) -> &str {
        &self.any().token
    }

    pub async fn poll(&self, caller: &mut Caller<'_>) -> Result<()> {
        let Session { token, etag, .. } = self.any();
        caller.call(own_list(token, "").if_none_match(etag), &[304]).await.map(drop)
    }

    pub async fn search(&self, caller: &mut Caller<'_>, turn: usize) -> Result<()> {
        let (own, search) = (self.any(), Search::random());
        let (Search { region, mode, low, high }, kind) = (&search, &self.name);
        let target = format_args!(
            "/v1/sessions?type={kind}&filter=region%3D%22{region}%22+and+attributes.mode%3D%22{mode}%22\
             +and+attributes.skill%3E%3D{low}+and+attributes.skill%3C%3D{high}"
        );
        let reply = caller.call(Request::new("GET", target, &own.token), &[200]).await?;
        ensure!(reply.holds("\"total\":"), "a search gave no total");
        if turn.is_multiple_of(AUDIT_ONE_IN) {
            let found =
                self.sessions.iter().filter(|other| search.finds(&other.listing) && other.id != own.id);
            let found: Vec<&str> = found.map(|session| session.id.as_str()).collect();
            let page = reply.json()?;
            let (items, total) = (list(&page["items"]), &page["total"]);
            ensure!(*total == found.len(), "a search found {total} sessions, not {}", found.len());
            let right = items.iter().filter(|item| found.iter().any(|id| item["id"] == *id)).count();
            ensure!(
                right == items.len() && right == found.len().min(PAGE),
                "a search listed the wrong sessions"
            );
        }
        Ok(())
    }

    pub async fn heartbeat(&self, caller: &mut Caller<'_>) -> Result<()> {
        let reply = caller.call(self.to_session("POST", self.any_session(), "/heartbeat"), &[200]).await?;
        ensure!(reply.holds("\"expires_in\":"), "a heartbeat renewed no lease");
        Ok(())
    }

    pub async fn register(&self, caller: &mut Caller<'_>, session: &str, player: &str) -> Result<()> {
        let request =
            self.to_session("POST", session, "/players").json(format_args!(r#"{{"player_id":"{player}"}}"#));
        ensure!(caller.call(request, &[200]).await?.holds(player), "a registered player has no seat");
        Ok(())
    }

    pub async fn unregister(&self, caller: &mut Caller<'_>, session: &str, player: &str) -> Result<()> {
        let request = self.to_session("DELETE", session, &format!("/players/{player}"));
        ensure!(!caller.call(request, &[200]).await?.holds(player), "an unregistered player kept their seat");
        Ok(())
    }

    /// Two writes: a new player is registered, then unregistered.
    pub async fn visit(&self, caller: &mut Caller<'_>, session: &str) -> Result<()> {
        let player = self.new_player_id();
        self.register(caller, session, &player).await?;
        self.unregister(caller, session, &player).await
    }
}

impl Player {
    /// Joins `session`, leaving any other in the same step.
    pub async fn join(&self, caller: &mut Caller<'_>, session: &str) -> Result<()> {
        let request = Request::new("POST", format_args!("/v1/sessions/{session}/join"), &self.token);
        let reply = caller.call(request.json(r#"{"leave_current":true}"#), &[200]).await?;
        ensure!(reply.holds("\"seat_token\":"), "a join gave no seat");
        Ok(())
    }

    pub async fn leave(&self, caller: &mut Caller<'_>, session: &str) -> Result<()> {
        let request = Request::new("POST", format_args!("/v1/sessions/{session}/leave"), &self.token);
        caller.call(request, &[200]).await.map(drop)
    }
}
