//! Muster: a master server and matchmaker for games.
//!
//! This crate is the `muster` command. Programs use Muster through its HTTP API, so [`main`] is all that is public.

mod api;
mod auth;
mod bench;
mod cli;
mod client;
mod commit;
mod config;
mod demo;
mod domain;
mod http;
mod jobs;
mod matcher;
mod node;
mod oidc;
mod postgres;
mod remote;
#[cfg(test)]
mod rules_simulation;
mod sabotage;
mod search;
mod simulate;
mod store;
mod telemetry;
mod terminal;
mod view;
mod wire;

pub use cli::main;
