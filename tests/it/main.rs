//! Tests of the whole product: real `muster` processes on a real Postgres, called over HTTP.
#![cfg(unix)]

#[allow(dead_code, unused_imports)]
mod harness;
mod matchmaking;
mod overview;
#[allow(dead_code, unused_imports, reason = "the tests need only a part of it")]
#[path = "../../src/postgres/mod.rs"]
mod postgres;

mod logins;
mod metrics;
mod permissions;
mod search;
mod secrets;
mod social;
mod webhooks;

mod bench;
mod commands;
mod demo;
mod host;
mod queue_files;
