//! This module runs the game server for one match, and reports the result.

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::domain::wire::lenient;
use crate::domain::{AddressRequest, limits};
use crate::tools::admin::host::Args;
use crate::tools::admin::host::game::{Game, Signals};
use crate::tools::admin::host::listing::{Listing, Renewal};
use crate::tools::admin::host::status_line::print_status;
use crate::tools::admin::host::watcher::{Observation, Watcher};
use crate::tools::admin::text_file::read_text;
use crate::tools::client::{self, Client, list, session_path, text};

/// The game and the session are looked at this often until the players are in.
const BUSY_INTERVAL: Duration = Duration::from_secs(1);
/// A call that the match depends on is tried for this long, to outlast an outage.
const PATIENCE: Duration = Duration::from_mins(10);

/// Where the game will listen.
pub struct Venue {
    /// The session's `address`, for players.
    pub address: Value,
    pub local_port: Option<u16>,
}

impl Venue {
    /// Finds the mistakes that would otherwise show only once a match had come.
    pub fn check(&self, args: &Args) -> Result<()> {
        lenient::from_json::<AddressRequest>(self.address.clone())?;
        args.query(self.local_port).map(drop)
    }
}

pub async fn play(
    args: &Args,
    venue: &Venue,
    listing: &mut Listing,
    session: &Value,
    signals: &mut Signals,
) -> Result<ExitCode> {
    let (client, match_id) = (listing.client.clone(), text(&session["match"]["id"]));
    let match_path = format!("/v1/matches/{match_id}");
    let mut description = insist(listing, async || client.get(&match_path).await).await?;
    description["session"] = session.clone();
    let folder = tempfile::Builder::new()
        .prefix("muster-match-")
        .tempdir()
        .context("can't make a folder for the match")?;
    let (match_file, result_file) = (folder.path().join("match.json"), folder.path().join("result.json"));
    std::fs::write(&match_file, format!("{description:#}\n")).context("can't write the match's file")?;

    print_status(format_args!("playing match {match_id}"));
    let variables = [
        ("MUSTER_SESSION_ID", text(&session["id"]).as_ref()),
        ("MUSTER_MATCH_ID", match_id.as_ref()),
        ("MUSTER_MATCH_FILE", match_file.as_os_str()),
        ("MUSTER_RESULT_FILE", result_file.as_os_str()),
    ];
    let query = args.query(venue.local_port)?;
    let mut game = Game::start(&args.command, &variables)?;
    let watcher = Watcher::new(query, &game, args.heartbeat_interval());
    let lease = Duration::from_secs(session["seat_ttl_secs"].as_u64().unwrap_or_default());
    let mut progress = Progress {
        client: client.clone(),
        path: session_path(&session["id"]),
        has_address: false,
        has_started: false,
    };
    let exit = tokio::select! {
        exit = game.wait(signals) => exit?,
        () = progress.follow(listing, watcher, &venue.address, lease, args.heartbeat_interval()) => {
            print_status(format_args!("nobody has been in the game for {} s, so it is being ended", lease.as_secs()));
            game.end().await?;
            ExitCode::SUCCESS
        }
    };

    if progress.has_started {
        _ = client.post(&format!("{}/end", progress.path), json!({})).await;
    }
    if result_file.exists()
        && let Err(error) = report(listing, &match_path, &result_file).await
    {
        let kept = folder.keep();
        print_status(format_args!(
            "the result of match {match_id} was not reported: {error:#}; it is kept in {}",
            kept.display()
        ));
    }
    Ok(exit)
}

async fn report(listing: &mut Listing, match_path: &str, file: &Path) -> Result<()> {
    let text = read_text(file, limits::BODY_BYTES, "a result")?;
    let result = lenient::or_empty(lenient::parse(text.as_bytes())?);
    let (client, path) = (listing.client.clone(), format!("{match_path}/result"));
    Ok(insist(listing, async || client.put(&path, result.clone()).await).await.map(drop)?)
}

async fn insist(
    listing: &mut Listing,
    call: impl AsyncFn() -> Result<Value, client::Error>,
) -> Result<Value, client::Error> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match call().await {
            Err(error) if error.is_transient() && Instant::now() < deadline => {
                _ = listing.note_failure(&error)
            }
            outcome => return outcome,
        }
        tokio::time::sleep(listing.retry_pause()).await;
    }
}

/// What the session has been told of the game so far.
struct Progress {
    client: Client,
    path: String,
    has_address: bool,
    has_started: bool,
}

impl Progress {
    /// Keeps the session in step with the game. Returns once nobody has been in the game for a whole `lease`.
    async fn follow(
        &mut self,
        listing: &mut Listing,
        mut watcher: Watcher,
        address: &Value,
        lease: Duration,
        heartbeat_interval: Duration,
    ) {
        let mut empty_since = Instant::now();
        loop {
            let (began, observation) = (Instant::now(), watcher.observe().await);
            let mut is_known_to_be_empty = !self.has_address;
            if listing.session_path.is_some() {
                is_known_to_be_empty = match observation {
                    Observation::Well(answer) => {
                        let players = answer.as_ref().map(|answer| answer.players);
                        let is_empty = match listing.renew(answer.as_ref()).await {
                            Renewal::Renewed => self
                                .advance(address, players)
                                .await
                                .map_err(|error| listing.note_failure(&error))
                                .ok(),
                            _ => None,
                        };
                        is_empty == Some(true)
                    }
                    // A server that is still loading keeps its match. One that has stopped responding goes stale.
                    Observation::Unwell => {
                        !self.has_address && matches!(listing.renew(None).await, Renewal::Renewed)
                    }
                };
            } else if let Observation::Well(answer) = observation {
                is_known_to_be_empty = answer.map_or(!self.has_started, |answer| answer.players == 0);
            }
            if !is_known_to_be_empty {
                empty_since = Instant::now();
            } else if empty_since.elapsed() >= lease {
                return;
            }
            tokio::time::sleep_until(
                began
                    + if self.has_started {
                        heartbeat_interval
                    } else {
                        heartbeat_interval.min(BUSY_INTERVAL)
                    },
            )
            .await;
        }
    }

    /// Gives players the address, and keeps the seats of those who have come. Returns whether the game is empty.
    async fn advance(
        &mut self,
        address: &Value,
        reported_players: Option<u32>,
    ) -> Result<bool, client::Error> {
        if !self.has_address {
            self.client.patch(&self.path, json!({"address": address})).await?;
            self.has_address = true;
            // The players' time to come runs from now.
            return Ok(false);
        }
        if reported_players == Some(0) {
            return Ok(true);
        }
        // An unmodified server does not say who has connected, so having joined is taken for that.
        let session = self.client.get(&self.path).await?;
        let with_status = |status: &'static str| {
            list(&session["players"]).iter().filter(move |seat| seat["status"] == status)
        };
        let joined =
            Vec::from_iter(with_status("joined").map(|seat| json!({"player_id": seat["player_id"]})));
        if !joined.is_empty() {
            self.client.post(&format!("{}/players", self.path), json!({"players": joined})).await?;
        }
        let has_players =
            reported_players.is_some() || !joined.is_empty() || with_status("registered").next().is_some();
        if has_players && !self.has_started {
            self.client.post(&format!("{}/start", self.path), json!({})).await?;
            self.has_started = true;
        }
        Ok(!has_players)
    }
}
