//! What a run's threads share: where the nodes are, how the faults stand, and the history so far.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use parking_lot::Mutex;

use crate::history::{Event, Fact, Player, Span};
use crate::rig::NODES;

/// Where clients are asked to send their requests.
#[derive(Clone, Copy, PartialEq)]
pub enum Traffic {
    Anywhere,
    /// Half of the clients heed this. Otherwise all would soon be stuck on the faulty node, and nothing
    /// would happen behind its back.
    AwayFrom(usize),
    ThroughBalancer,
}

pub struct Stage {
    pub node_ports: [u16; NODES],
    pub balancer_port: u16,
    pub admin_key: String,
    pub traffic: Mutex<Traffic>,
    /// Calls that got a definite answer.
    pub operations: AtomicU64,
    pub history: Mutex<Vec<Event>>,
    players: AtomicU32,
    over: AtomicBool,
}

impl Stage {
    pub fn new(node_ports: [u16; NODES], balancer_port: u16, admin_key: String) -> Self {
        Self {
            node_ports,
            balancer_port,
            admin_key,
            traffic: Mutex::new(Traffic::Anywhere),
            operations: AtomicU64::new(0),
            history: Mutex::default(),
            players: AtomicU32::new(0),
            over: AtomicBool::new(false),
        }
    }

    pub fn record(&self, span: Span, fact: Fact) {
        self.history.lock().push(Event { span, fact });
    }

    pub fn new_player(&self) -> Player {
        self.players.fetch_add(1, Relaxed)
    }

    pub fn finish(&self) {
        self.over.store(true, Relaxed);
    }

    pub fn is_over(&self) -> bool {
        self.over.load(Relaxed)
    }
}
