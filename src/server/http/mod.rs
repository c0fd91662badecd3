//! This module holds what lies between a socket and a handler: connections, callers, input, writes, polls and
//! replies.

mod admission;
mod audience;
mod call;
mod client_ip;
mod egress;
mod etag;
mod guesses;
mod gzip;
mod idempotency;
mod input;
mod listener;
mod memory;
mod middleware;
mod path;
mod poll;
mod preconditions;
mod reply;
mod request_body;
mod write;
mod write_reply;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use metrics_exporter_prometheus::PrometheusHandle;

pub use self::audience::{
    Admin, Anyone, Backend, Essential, OrBasic, OrMonitor, OrSupport, Player, Scraper, SignedIn, SigningIn,
    Trusted,
};
pub use self::call::{Call, Write};
pub use self::gzip::BuiltIn;
pub use self::input::{Configuration, Input, Nothing};
pub use self::listener::{bind, serve};
pub use self::memory::check_reply_size;
pub use self::middleware::RequestMiddleware;
pub use self::path::PlayerRef;
pub use self::poll::{Wait, wait_duration};
pub use self::preconditions::Tag;
pub use self::reply::Reply;
pub use self::write_reply::{Destroyed, JoinReply, RosterReply, WriteReply};
use crate::domain::{ApiKey, Refusal};
use crate::engine::jobs::matchmaking::Reports;
use crate::engine::node::Node;
use crate::server::config::Config;
use crate::server::{oidc, steam};

pub type Result<T = Reply> = std::result::Result<T, Refusal>;

/// What handlers share. It lasts as long as the process, so requests don't contend for a reference count.
pub type App = &'static Shared;

pub struct Shared {
    pub config: Config,
    pub node: Arc<Node>,
    /// How many long polls are waiting.
    pub held_polls: AtomicUsize,
    pub issuers: oidc::Verifier,
    pub steam: steam::Verifier,
    pub matchmaker: Arc<Reports>,
    pub metrics: PrometheusHandle,
    guesses: guesses::GuessLimiter,
    steam_tries: guesses::GuessLimiter,
    admin_hash: Option<String>,
    memory: memory::NodeMemory,
    egress: egress::EgressLimiter,
}

impl Shared {
    pub fn install(
        config: Config,
        node: Arc<Node>,
        matchmaker: Arc<Reports>,
        metrics: PrometheusHandle,
    ) -> anyhow::Result<App> {
        Ok(Box::leak(Box::new(Self {
            held_polls: AtomicUsize::new(0),
            issuers: oidc::Verifier::default(),
            admin_hash: config.admin_key.as_deref().map(ApiKey::hash),
            memory: memory::NodeMemory::default(),
            egress: egress::EgressLimiter::new(),
            guesses: guesses::GuessLimiter::new(guesses::Guessed::CodeOrPassword),
            steam_tries: guesses::GuessLimiter::new(guesses::Guessed::SteamTicket),
            steam: steam::Verifier::default(),
            config,
            node,
            matchmaker,
            metrics,
        })))
    }

    /// Keeps what this node counts in memory from growing for ever.
    pub async fn forget_idle_callers(&self) {
        loop {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
            self.node.budgets.forget_idle_payers();
            self.guesses.forget_idle_callers();
            self.steam_tries.forget_idle_callers();
            self.metrics.run_upkeep();
        }
    }
}
