//! The deployment under load, and the sessions and players that a run sets up in it and removes again.

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use url::Url;

use super::catalogue::{Listing, SLOTS};
use super::connection::{Node, Request};
use super::load::{Caller, Load, Until};
use super::{Sizes, allow_connections};
use crate::client::{Client, list, text};

#[derive(Clone)]
pub struct World {
    pub nodes: Vec<Node>,
    /// For calls that are not measured.
    pub admin: Client,
    pub key: String,
    pub sizes: Sizes,
    /// This run's own name, and the type of its sessions, which real players' searches so never list.
    pub name: String,
    /// The type of the sessions that one workload makes for itself.
    pub scratch: String,
    pub sessions: Arc<Vec<Session>>,
    /// Sessions a second, as they were last set up.
    pub create_rate: f64,
}

/// A listed session, and one of the two players in it.
#[derive(Clone)]
pub struct Session {
    pub id: String,
    pub listing: Listing,
    pub token: String,
    /// Of that player's list.
    pub etag: String,
}

pub struct Player {
    pub id: String,
    pub token: String,
}

impl World {
    pub fn new(urls: &[Url], key: &str, sizes: Sizes) -> Result<Self> {
        ensure!(sizes.sessions >= sizes.connections, "--sessions must be at least --connections");
        allow_connections(sizes.connections * 8)?;
        let name = format!("bench-{:08x}", rand::random::<u32>());
        Ok(Self {
            nodes: urls.iter().map(Node::new).collect::<Result<_>>()?,
            admin: Client::new(urls.first().context("give a --url")?)?.signed_in(key),
            key: key.to_owned(),
            sizes,
            scratch: format!("{name}-scratch"),
            name,
            sessions: Arc::default(),
            create_rate: 0.0,
        })
    }

    pub fn load(&self, until: Until) -> Load<'_> {
        Load { nodes: &self.nodes, connections: self.sizes.connections, until, rate: None }
    }

    pub fn flat_out(&self) -> Load<'_> {
        self.load(Until::Elapsed(self.sizes.duration))
    }

    /// Long enough for any run, yet what a killed run leaves does end.
    pub fn lease_secs(&self) -> u64 {
        3_600 + 20 * self.sizes.duration.as_secs()
    }

    /// Runs `make` for each number below `count`, and gives the results in that order.
    pub async fn each<T>(
        &self,
        count: u32,
        make: impl AsyncFn(&mut Caller<'_>, usize) -> Result<T>,
    ) -> Result<Vec<T>> {
        let made = RefCell::new(Vec::from_iter((0..count).map(|_| None)));
        let keep = async |caller: &mut Caller<'_>, number: usize| {
            let one = make(caller, number).await?;
            made.borrow_mut()[number] = Some(one);
            Ok(())
        };
        self.load(Until::Done(count)).run(keep).await?;
        Ok(made.into_inner().into_iter().flatten().collect())
    }

    pub async fn grow_to(&mut self, total: u32) -> Result<()> {
        let (first, more) = (self.sessions.len(), total.saturating_sub(self.sessions.len() as u32));
        let start = std::time::Instant::now();
        let ids = self
            .each(more, async |caller, n| self.create(caller, self.settings(&self.name, first + n)).await)
            .await?;
        self.create_rate = f64::from(more) / start.elapsed().as_secs_f64();

        let sessions = self.each(more, async |caller, n| {
            let (id, number) = (ids[n].clone(), first + n);
            let [one, other] = ["a", "b"].map(|seat| format!("{}-{number}{seat}", self.name));
            let players = json!({"players": [{"player_id": one}, {"player_id": other}]});
            caller.call(self.to_session("POST", &id, "/players").json(players), &[200]).await?;
            let token = self.mint(caller, one).await?.token;
            let etag = caller.call(super::calls::own_list(&token, ""), &[200]).await?.etag.to_owned();
            Ok(Session { id, listing: Listing::nth(number), token, etag })
        });
        let sessions = sessions.await?;
        Arc::make_mut(&mut self.sessions).extend(sessions);
        Ok(())
    }

    /// The settings of the catalogue's session of this number.
    pub fn settings(&self, kind: &str, number: usize) -> Value {
        let Listing { region, mode, map, skill } = Listing::nth(number);
        json!({
            "type": kind, "name": format!("Server {number}"), "public_slots": SLOTS, "region": region,
            "address": {"host": "203.0.113.7", "port": 1_024 + number % 60_000},
            "attributes": {"mode": mode, "map": format!("map-{map}"), "skill": skill},
            "ttl_secs": self.lease_secs(), "seat_ttl_secs": self.lease_secs(), "grace_secs": 0,
        })
    }

    /// The settings of a session for one workload's own use, with one setting changed.
    pub fn scratch_with(&self, number: usize, setting: &str, value: impl Into<Value>) -> Value {
        let mut settings = self.settings(&self.scratch, number);
        settings[setting] = value.into();
        settings
    }

    /// Gives the new session's id.
    pub async fn create(&self, caller: &mut Caller<'_>, settings: Value) -> Result<String> {
        #[derive(serde::Deserialize)]
        struct Created {
            id: String,
        }
        let request = Request::new("POST", format_args!("/v1/sessions"), &self.key).json(settings);
        Ok(serde_json::from_slice::<Created>(caller.call(request, &[201]).await?.body)?.id)
    }

    /// A request of the host's.
    pub fn to_session(&self, method: &'static str, id: &str, rest: &str) -> Request {
        Request::new(method, format_args!("/v1/sessions/{id}{rest}"), &self.key)
    }

    /// An id that no player has had.
    pub fn new_player_id(&self) -> String {
        format!("{}-{:016x}", self.name, rand::random::<u64>())
    }

    pub async fn new_players(&self, count: u32) -> Result<Vec<Player>> {
        self.each(count, async |caller, _| self.mint(caller, self.new_player_id()).await).await
    }

    async fn mint(&self, caller: &mut Caller<'_>, id: String) -> Result<Player> {
        let request = Request::new("POST", format_args!("/v1/auth/token"), &self.key);
        let reply = caller
            .call(request.json(json!({"player_id": id, "ttl_secs": self.lease_secs()})), &[200])
            .await?;
        Ok(Player { id, token: text(&reply.json()?["token"]).to_owned() })
    }

    pub fn queue_path(&self) -> String {
        format!("/v1/queues/{}", self.name)
    }

    pub async fn clear_scratch(&self) -> Result<()> {
        self.destroy_all(&self.scratch).await
    }

    pub async fn clean_up(&self) -> Result<()> {
        if self.admin.get(&self.queue_path()).await.is_ok() {
            self.admin.delete(&self.queue_path()).await?;
        }
        self.clear_scratch().await?;
        self.destroy_all(&self.name).await
    }

    /// A search for every session of a type, whatever its state.
    pub fn all_of(kind: &str, limit: usize) -> Value {
        json!({"type": kind, "include": ["full", "closed", "hidden"], "limit": limit})
    }

    async fn destroy_all(&self, kind: &str) -> Result<()> {
        let (mut query, mut ids) = (Self::all_of(kind, 200), Vec::new());
        loop {
            let mut page = self.admin.post("/v1/sessions/search", query.clone()).await?;
            ids.extend(list(&page["items"]).iter().map(|session| text(&session["id"]).to_owned()));
            query["cursor"] = page["next_cursor"].take();
            if query["cursor"].is_null() {
                break;
            }
        }
        let destroy = async |caller: &mut Caller<'_>, n: usize| {
            caller.call(self.to_session("DELETE", &ids[n], ""), &[200, 404]).await.map(drop)
        };
        self.each(ids.len() as u32, destroy).await.map(drop)
    }
}
