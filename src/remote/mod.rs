//! The commands that talk to a running server.

mod cells;
mod child;
mod history;
mod host;
mod keys;
mod players;
mod queue_file;
mod queues;
mod sessions;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use serde_json::Value;
use url::Url;

use crate::client::{self, Client};
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List, show, watch and destroy sessions
    #[command(subcommand)]
    Sessions(sessions::Command),
    /// See where a player is, and what happened to them
    #[command(subcommand)]
    Players(players::Command),
    /// Create, list and revoke keys
    #[command(subcommand)]
    Keys(keys::Command),
    /// List queues, apply a queue file, or try one offline
    #[command(subcommand)]
    Queues(queues::Command),
    /// Mint a token for a player (backend or admin key)
    #[command(after_help = "Examples:
  muster token 76561198000000001 --display-name NightOwl
  curl -H \"Authorization: Bearer $(muster token tester)\" http://127.0.0.1:8080/v1/players/me")]
    Token(players::Token),
    /// List an unmodified game server for as long as it runs
    #[command(after_help = "Examples:
  muster host --port 7777 --slots 16 --name \"EU 1\" -- ./game-server -port=7777
  muster host --port 7777 --slots 16 --instance eu-1 --attribute map=Harbor -- ./game-server")]
    Host(Box<host::Args>),
}

impl Command {
    pub async fn run(self) -> Result<ExitCode> {
        let outcome = match self {
            Self::Sessions(command) => command.run().await,
            Self::Players(command) => command.run().await,
            Self::Keys(command) => command.run().await,
            Self::Queues(command) => command.run().await,
            Self::Token(token) => token.run().await,
            Self::Host(args) => return host::run(*args).await,
        };
        match outcome {
            Err(error) if !terminal::is_closed_pipe(&error) => Err(error),
            _ => Ok(ExitCode::SUCCESS),
        }
    }
}

/// Which deployment to call, and as whom.
#[derive(clap::Args)]
pub struct Server {
    /// The address of any node, or of their load balancer
    #[arg(long, env = "MUSTER_URL", default_value = client::DEFAULT_URL, value_parser = client::parse_url)]
    #[arg(help_heading = "Connection")]
    url: Url,
    /// A key, or a player's token
    #[arg(long, env = "MUSTER_KEY", hide_env_values = true, help_heading = "Connection")]
    key: Option<String>,
}

impl Server {
    fn client(&self) -> Result<Client> {
        let client = Client::new(&self.url)?;
        Ok(match client::parse_key(self.key.as_deref().unwrap_or_default())? {
            "" => client,
            key => client.signed_in(key),
        })
    }
}

/// A server, and the form in which to print its replies.
#[derive(clap::Args)]
pub struct Remote {
    /// Print JSON, for scripts
    #[arg(long, env = "MUSTER_JSON")]
    json: bool,
    #[command(flatten)]
    server: Server,
}

impl Remote {
    fn client(&self) -> Result<Client> {
        self.server.client()
    }

    /// Prints `reply` as it is for a script, or as `for_people` words it.
    fn print(&self, reply: &Value, for_people: impl FnOnce(&Value) -> String) -> Result<()> {
        Ok(if self.json { terminal::print_json(reply) } else { terminal::print(for_people(reply)) }?)
    }
}

/// `None` if the caller's role may not read this part of a report.
fn if_allowed<T>(reply: Result<T, client::Error>) -> Result<Option<T>, client::Error> {
    match reply {
        Err(error) if error.is("forbidden") || error.is("not_a_member") => Ok(None),
        reply => reply.map(Some),
    }
}
