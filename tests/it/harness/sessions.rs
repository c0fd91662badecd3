//! The calls that most stories are made of, and ways to read their replies.

use serde_json::{Value, json};

use super::{Caller, Request, eventually};

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("expected a string, got {value}"))
}

#[track_caller]
pub fn id(record: &Value) -> &str {
    record["id"].as_str().unwrap_or_else(|| panic!("expected something with an id, got {record}"))
}

/// `/v1/sessions/{id}`, then `rest`.
#[track_caller]
pub fn path(session: &Value, rest: &str) -> String {
    format!("/v1/sessions/{}{rest}", id(session))
}

/// The text of `field` in each item of a list.
#[track_caller]
pub fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    let items = items.as_array().unwrap_or_else(|| panic!("expected a list, got {items}"));
    items.iter().map(|item| text(&item[field])).collect()
}

/// A player's seat in a member view, or `Null` if they have none.
#[track_caller]
pub fn seat(session: &Value, player: &Caller) -> Value {
    let seats = session["players"].as_array().unwrap_or_else(|| panic!("not a member view: {session}"));
    seats.iter().find(|seat| seat["player_id"] == player.id).cloned().unwrap_or_default()
}

impl Caller {
    pub fn try_create(&self, settings: Value) -> Request {
        self.post("/v1/sessions", settings)
    }

    pub async fn create(&self, settings: Value) -> Value {
        self.try_create(settings).await.expect_status(201)
    }

    pub fn read(&self, session: &Value) -> Request {
        self.get(&path(session, ""))
    }

    /// The session as this caller sees it now.
    pub async fn view(&self, session: &Value) -> Value {
        self.read(session).await.expect_ok()
    }

    pub fn update(&self, session: &Value, settings: Value) -> Request {
        self.patch(&path(session, ""), settings)
    }

    pub fn start(&self, session: &Value) -> Request {
        self.request("POST", &path(session, "/start"))
    }

    pub fn end(&self, session: &Value) -> Request {
        self.request("POST", &path(session, "/end"))
    }

    pub fn destroy(&self, session: &Value) -> Request {
        self.delete(&path(session, ""))
    }

    pub fn heartbeat(&self, session: &Value) -> Request {
        self.request("POST", &path(session, "/heartbeat"))
    }

    /// Add `.json(…)` for a `build`, a `password` and the like.
    pub fn join(&self, session: &Value) -> Request {
        self.request("POST", &path(session, "/join"))
    }

    pub fn leave(&self, session: &Value) -> Request {
        self.request("POST", &path(session, "/leave"))
    }

    pub fn register(&self, session: &Value, player: &Caller) -> Request {
        self.post(&path(session, "/players"), json!({"player_id": player.id}))
    }

    pub fn unregister(&self, session: &Value, player: &Caller) -> Request {
        self.delete(&path(session, &format!("/players/{}", player.id)))
    }

    pub fn reserve(&self, session: &Value, player: &Caller) -> Request {
        self.post(&path(session, "/reservations"), json!({"players": [{"player_id": player.id}]}))
    }

    pub fn search(&self, query: Value) -> Request {
        self.post("/v1/sessions/search", query)
    }

    /// The ids of the sessions that a search lists.
    pub async fn find(&self, query: Value) -> Vec<String> {
        each(&self.search(query).await.expect_ok()["items"], "id").into_iter().map(str::to_owned).collect()
    }

    /// Asks for this player's list.
    pub fn poll(&self) -> Request {
        self.get("/v1/players/me/sessions")
    }

    /// The `sessions` of this player's list, by type.
    pub async fn sessions(&self) -> Value {
        self.poll().await.expect_ok()["sessions"].take()
    }

    /// The first page of the session's events, as this caller may read them.
    pub async fn history(&self, session: &Value) -> Value {
        self.get(&path(session, "/events")).await.expect_ok()["items"].take()
    }

    /// Reads the session until `holds` is true of it. `what` completes "gave up waiting until".
    pub async fn watch(&self, session: &Value, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let mut seen = Value::Null;
        eventually(what, async || {
            seen = self.view(session).await;
            holds(&seen)
        })
        .await;
        seen
    }

    /// Waits until the session is gone, and says why it went.
    pub async fn see_gone(&self, session: &Value) -> String {
        eventually("the session is gone", async || !self.read(session).await.is_ok()).await;
        text(&self.read(session).await.expect_error("session_not_found")["details"]["reason"]).to_owned()
    }
}
