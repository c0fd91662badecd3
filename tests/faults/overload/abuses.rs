//! The ways in which a guest or a community key does their worst within the rules.

use std::io::Write;
use std::net::{Ipv4Addr, TcpStream};
use std::thread;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::http;
use crate::plain_client::Client;

/// One call of the greedy caller's, which returns whether it succeeded. It keeps alive whatever it holds.
pub type Call = Box<dyn FnMut() -> bool + Send>;

#[derive(Clone, Copy, PartialEq)]
pub enum Abuser {
    Guest,
    CommunityKey,
}

/// The node that is abused.
#[derive(Clone, Copy)]
pub struct Scene {
    pub port: u16,
    pub abuser: Abuser,
    pub is_full_size: bool,
}

pub struct Abuse {
    pub name: &'static str,
    pub abuser: Abuser,
    pub calls_per_second: f64,
    pub prepare: fn(Scene) -> Result<Call>,
}

const fn by_guest(name: &'static str, calls_per_second: f64, prepare: fn(Scene) -> Result<Call>) -> Abuse {
    Abuse { name, abuser: Abuser::Guest, calls_per_second, prepare }
}

const fn by_key(name: &'static str, calls_per_second: f64, prepare: fn(Scene) -> Result<Call>) -> Abuse {
    Abuse { name, abuser: Abuser::CommunityKey, calls_per_second, prepare }
}

pub const ABUSES: [Abuse; 14] = [
    by_guest("new rosters of 1,000", 10.0, |scene| new_rosters(scene.abuser_client()?, 1_000)),
    by_guest("small keyed writes", 50.0, small_writes),
    by_guest("16 heavy rosters", 10.0, |scene| heavy_rosters(scene, 16)),
    by_guest("unread pages", 40.0, unread_pages),
    by_guest("presence of 200", 45.0, presence),
    by_guest("explanations", 50.0, explanations),
    by_key("a key's rosters of 1,000", 10.0, |scene| new_rosters(scene.abuser_client()?, 1_000)),
    by_key("a key's rosters of 150", 50.0, |scene| new_rosters(scene.abuser_client()?, 150)),
    by_key("a key's heavy rosters", 10.0, |scene| heavy_rosters(scene, 200)),
    by_key("a key's heavy arrivals", 50.0, heavy_arrivals),
    by_key("a key's volleys of rosters", 3.0, |scene| volleys(scene, |host| new_rosters(host, 30))),
    by_key("a key's volleys of searches", 3.0, costly_searches),
    by_key("a key's volleys of destroys", 50.0, fill_and_destroy),
    by_key("a key's unread pages", 40.0, unread_pages),
];

/// A volley is this many calls at once, each on a connection of its own.
const VOLLEY: usize = 16;

impl Scene {
    fn abuser_client(self) -> Result<Client> {
        let (path, body, field) = match self.abuser {
            Abuser::Guest => ("/v1/auth/guest", json!({}), "token"),
            Abuser::CommunityKey => ("/v1/keys", json!({"name": "greedy", "role": "community"}), "key"),
        };
        let reply = Client::admin(self.port).call("POST", path, body)?;
        Ok(Client::holding(self.port, reply[field].as_str().context("no credential")?))
    }
}

fn noise(bytes: usize) -> String {
    String::from_iter((0..bytes / 32).map(|_| Uuid::new_v4().simple().to_string()))
}

fn roster(players: usize, attribute_bytes: usize) -> String {
    let player = |_| json!({"player_id": Uuid::new_v4(), "attributes": {"a": noise(attribute_bytes)}});
    json!({"players": Vec::from_iter((0..players).map(player))}).to_string()
}

fn large_server() -> Value {
    json!({"public_slots": 1_000, "dedicated": true, "ttl_secs": 600})
}

fn new_rosters(mut host: Client, players: usize) -> Result<Call> {
    let path = host.create(large_server())? + "/players";
    let mut rosters = [(); 2].map(|()| roster(players, 0));
    Ok(Box::new(move || {
        let is_allowed = host.try_call("PUT", &path, "", &rosters[0]);
        if is_allowed {
            rosters.reverse();
        }
        is_allowed
    }))
}

/// Makes several calls at once. The volley counts as allowed if any of them is.
fn volleys(scene: Scene, prepare: impl Fn(Client) -> Result<Call>) -> Result<Call> {
    let abuser = scene.abuser_client()?;
    let mut calls: Vec<Call> =
        (0..VOLLEY).map(|_| prepare(abuser.on_another_connection())).collect::<Result<_>>()?;
    Ok(Box::new(move || all_at_once(&mut calls)))
}

fn all_at_once(calls: impl IntoIterator<Item = impl FnOnce() -> bool + Send>) -> bool {
    thread::scope(|scope| {
        let threads = Vec::from_iter(calls.into_iter().map(|call| scope.spawn(call)));
        threads.into_iter().filter_map(|thread| thread.join().ok()).filter(|&is_allowed| is_allowed).count()
            > 0
    })
}

/// Each search is about as long as one can be without counting as a stall.
fn costly_searches(scene: Scene) -> Result<Call> {
    let mut admin = Client::admin(scene.port);
    for _ in 0..1_000 {
        admin.create(json!({"public_slots": 8, "ttl_secs": 600, "attributes": {"a": noise(960)}}))?;
    }
    let filter = Vec::from_iter((0..8).map(|number| format!("not attributes.a contains 'x{number}'")));
    let search = json!({"filter": filter.join(" and "), "limit": 1}).to_string();
    volleys(scene, |mut abuser| {
        let search = search.clone();
        Ok(Box::new(move || abuser.try_call("POST", "/v1/sessions/search", "", &search)))
    })
}

/// Fills servers a little at a time, and then destroys them all at once, which no budget may refuse.
fn fill_and_destroy(scene: Scene) -> Result<Call> {
    const PLAYERS_A_CALL: usize = 50;
    let (mut host, mut servers, mut seats) = (scene.abuser_client()?, Vec::<String>::new(), 0);
    Ok(Box::new(move || {
        if seats == VOLLEY * 1_000 {
            seats = 0;
            return all_at_once(servers.drain(..).map(|server| {
                let mut host = host.on_another_connection();
                move || host.try_call("DELETE", &server, "", "")
            }));
        }
        let Some(server) = servers.get(seats / 1_000) else {
            return host.create(large_server()).map(|server| servers.push(server)).is_ok();
        };
        let is_allowed = host.try_call("POST", &format!("{server}/players"), "", &roster(PLAYERS_A_CALL, 0));
        seats += if is_allowed { PLAYERS_A_CALL } else { 0 };
        is_allowed
    }))
}

fn small_writes(scene: Scene) -> Result<Call> {
    let mut guest = scene.abuser_client()?;
    let path = guest.create(large_server())?;
    Ok(Box::new(move || {
        let key = format!("idempotency-key: {}\r\n", noise(224));
        guest.try_call("PATCH", &path, &key, &json!({"attributes": {"a": noise(960)}}).to_string())
    }))
}

/// The rosters get smaller each time round, so that the host takes all the memory that they may.
fn heavy_rosters(scene: Scene, sessions: usize) -> Result<Call> {
    let mut host = scene.abuser_client()?;
    let mut empty: Vec<String> = (0..sessions).map(|_| host.create(large_server())).collect::<Result<_>>()?;
    let mut rosters = [480, 200, 40, 8].map(|players| roster(players, 2_016)).into_iter().cycle();
    Ok(Box::new(move || {
        let is_allowed = empty
            .last()
            .zip(rosters.next())
            .is_some_and(|(path, roster)| host.try_call("PUT", &format!("{path}/players"), "", &roster));
        empty.pop_if(|_| is_allowed).is_some()
    }))
}

/// Adds a few players at a time, which is no stall, until the host has all the memory that they may.
fn heavy_arrivals(scene: Scene) -> Result<Call> {
    let mut host = scene.abuser_client()?;
    let servers: Vec<String> = (0..100).map(|_| host.create(large_server())).collect::<Result<_>>()?;
    let mut servers = servers.into_iter().cycle();
    Ok(Box::new(move || {
        servers
            .next()
            .is_some_and(|server| host.try_call("POST", &format!("{server}/players"), "", &roster(12, 2_016)))
    }))
}

fn unread_pages(scene: Scene) -> Result<Call> {
    let mut admin = Client::admin(scene.port);
    for _ in 0..200 {
        admin.create(json!({"public_slots": 8, "ttl_secs": 600, "attributes": {"a": noise(16_000)}}))?;
    }
    // The listings are rendered once, for whoever asks first.
    admin.text("GET", "/v1/sessions?limit=200", "")?;
    let request = http::request("GET", "/v1/sessions?limit=200", &scene.abuser_client()?.credential, "");
    let (requests, mut unread) = (request.repeat(3), Vec::new());
    Ok(Box::new(move || {
        let Some(Ok(mut socket)) =
            (unread.len() < 400).then(|| TcpStream::connect((Ipv4Addr::LOCALHOST, scene.port)))
        else {
            return false;
        };
        let is_sent = socket.write_all(requests.as_bytes()).is_ok();
        unread.push(socket);
        is_sent
    }))
}

fn presence(scene: Scene) -> Result<Call> {
    let mut admin = Client::admin(scene.port);
    let players = Vec::from_iter((0..200).map(|number| format!("player-{number}")));
    let session = admin.create(
        json!({"public_slots": 200, "ttl_secs": 600, "uses_presence": true, "join_via_presence": "friends"}),
    )?;
    let friends = json!({"player_ids": Vec::from_iter((0..2_000).map(|_| noise(128)))}).to_string();
    for player in &players {
        admin.text("POST", &format!("{session}/players"), &json!({"player_id": player}).to_string())?;
        admin.text("PUT", &format!("/v1/players/{player}/friends"), &friends)?;
    }
    let (mut guest, question) = (scene.abuser_client()?, json!({"player_ids": players}).to_string());
    Ok(Box::new(move || guest.try_call("POST", "/v1/presence", "", &question)))
}

fn explanations(scene: Scene) -> Result<Call> {
    let Scene { port, is_full_size, .. } = scene;
    let picky = json!({"teams": {"count": 2, "max_size": 5}, "skill": {"source": "attribute", "window": 1}, "timeout_secs": 3_600});
    Client::admin(port).call("PUT", "/v1/queues/picky", picky)?;
    let wish = |skill: usize| json!({"queue": "picky", "ttl_secs": 600, "attributes": {"skill": 10 * skill}});
    let (tickets, threads) = (if is_full_size { 50_000 } else { 1_000 }, 20);
    let enqueue_some = |first: usize| {
        let mut client = Client::admin(port);
        let admin = client.credential.clone();
        for number in (first..=tickets).step_by(threads) {
            client.credential.clone_from(&admin);
            let minted =
                client.call("POST", "/v1/auth/token", json!({"player_id": format!("player-{number}")}))?;
            client.credential =
                Client::holding(port, minted["token"].as_str().context("no token")?).credential;
            client.call("POST", "/v1/tickets", wish(number))?;
        }
        anyhow::Ok(())
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter((1..=threads).map(|first| scope.spawn(move || enqueue_some(first))));
        threads.into_iter().try_for_each(|thread| thread.join().ok().context("a thread panicked")?)
    })?;
    let mut guest = scene.abuser_client()?;
    let ticket = guest.call("POST", "/v1/tickets", wish(0))?;
    let path = format!("/v1/tickets/{}/explain", ticket["id"].as_str().context("no id")?);
    Ok(Box::new(move || guest.try_call("GET", &path, "", "")))
}
