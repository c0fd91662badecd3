//! Tests of the whole product: real `muster` processes on a real Postgres, called over HTTP.
#![cfg(unix)]

mod harness;
mod matchmaking;
mod overview;
#[allow(dead_code, unused_imports, reason = "the tests need only a part of it")]
#[path = "../../src/postgres/mod.rs"]
mod postgres;

mod basics;
mod commands;
mod freeze;
mod logins;
mod metrics;
mod operations;
mod permissions;
mod search;
mod secrets;
mod sessions;
mod social;
mod webhooks;

mod bench;
mod commands;
mod demo;
mod host;
mod queue_files;
