//! Muster: a master server and matchmaker for games.
#![allow(dead_code, unused_imports)]

mod bench;

mod client;

mod demo;

mod domain;

mod matcher;

mod oidc;

mod postgres;

mod search;

mod simulate;

mod terminal;
