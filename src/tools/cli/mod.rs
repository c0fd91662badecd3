//! This module holds the command line.

mod dev;
mod environment;
mod serve;

use std::process::ExitCode;

use anyhow::Context;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::engine::store::Store;
use crate::server::api;
use crate::server::config::Config;
use crate::tools::admin;
use crate::tools::bench;
use crate::tools::terminal;

/// A master server and matchmaker for games: one binary and Postgres
#[derive(Parser)]
#[command(name = "muster", version, after_help = "To try it: muster dev --demo")]
enum Command {
    /// Serve with a private Postgres and guests allowed, for development
    #[command(after_help = "Examples:\n  muster dev\n  muster dev --demo --listen 127.0.0.1:9000")]
    Dev(dev::Args),
    /// Serve on DATABASE_URL, applying migrations first
    #[command(
        after_help = "Example:\n  DATABASE_URL=postgres://muster@db/muster muster serve --listen 0.0.0.0:8080 --trusted-proxies 10.0.0.0/8"
    )]
    Serve {
        #[command(flatten)]
        database: Database,
        #[command(flatten)]
        config: Config,
    },
    /// Apply the migrations to DATABASE_URL
    #[command(after_help = "Example:\n  DATABASE_URL=postgres://muster@db/muster muster migrate")]
    Migrate(Database),
    /// Print the OpenAPI document
    #[command(after_help = "Example:\n  muster openapi > openapi.json")]
    Openapi,
    #[command(flatten)]
    Remote(admin::Command),
    /// Measure a running deployment
    Bench(bench::Args),
    /// Print completions for a shell
    #[command(
        after_help = "Examples:\n  source <(muster completions bash)\n  muster completions fish > ~/.config/fish/completions/muster.fish"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
struct Database {
    /// The Postgres to use, such as postgres://user:password@host/muster?sslmode=require
    #[arg(long, env = "DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
}

impl Database {
    fn url(&self) -> anyhow::Result<&str> {
        let url = self.database_url.as_deref().unwrap_or_default();
        anyhow::ensure!(
            url.starts_with("postgres://") || url.starts_with("postgresql://"),
            "set DATABASE_URL to a URL such as postgres://user:password@host/muster, or run `muster dev` for a private database"
        );
        Ok(url)
    }
}

/// Runs the `muster` command with this process's arguments.
pub fn main() -> ExitCode {
    let command = match environment::parse::<Command>() {
        Ok(command) => command,
        Err(error)
            if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            error.exit()
        }
        Err(error) => {
            terminal::note(one_line(&error));
            return ExitCode::from(2);
        }
    };
    match runtime().context("can't start").and_then(|runtime| {
        let result = runtime.block_on(command.run());
        runtime.shutdown_background();
        result
    }) {
        Ok(code) => code,
        Err(error) if terminal::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Returns what was wrong and any tip, without the usage that clap puts after them.
fn one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let parts =
        text.split("\n\n").take_while(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
    // A misplaced argument is quoted back, and it may be a database's URL with its password.
    let hide_url = |word| {
        let is_url = ["postgres://", "postgresql://"].iter().any(|scheme| str::contains(word, scheme));
        if is_url { "(a database's URL)" } else { word }
    };
    let parts: Vec<String> =
        parts.map(|part| part.split_whitespace().map(hide_url).collect::<Vec<_>>().join(" ")).collect();
    format!("{} (see --help)", parts.join("; "))
}

impl Command {
    async fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Dev(args) => dev::run(args).await?,
            Self::Serve { database, config } => serve::run(config, database.url()?).await?,
            Self::Migrate(database) => {
                Store::open(database.url()?, 1).await?;
                terminal::print("The database is up to date.")?;
            }
            Self::Openapi => print_exactly(api::document().as_bytes())?,
            Self::Remote(command) => return command.run().await,
            Self::Bench(args) => return bench::run(args).await,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "muster", &mut script);
                print_exactly(&script)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn print_exactly(bytes: &[u8]) -> std::io::Result<()> {
    std::io::Write::write_all(&mut std::io::stdout(), bytes)
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    // A thread keeps much of the memory that it has freed, and explaining a ticket takes megabytes. The threads for such work
    // end sooner than the matchmaker's next pass would use them again, so that what a caller has made them take is given back.
    let idle_thread_life = std::time::Duration::from_millis(20);
    tokio::runtime::Builder::new_multi_thread().thread_keep_alive(idle_thread_life).enable_all().build()
}
