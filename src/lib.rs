//! Muster: a master server and matchmaker for games.
#![allow(dead_code, unused_imports)]

mod domain;

mod matcher;

mod oidc;

mod postgres;

mod search;

mod simulate;
