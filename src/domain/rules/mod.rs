//! The rules: pure functions that read a [`super::Draft`], and change it or refuse.
//!
//! A rule authorises too, since the host can change, and may be run again if its batch conflicts.

pub mod access;
pub mod codes;
pub mod create;
pub mod hosting;
pub mod invites;
pub mod join;
pub mod leases;
pub mod lifecycle;
pub mod matches;
pub mod moderation;
pub mod parties;
pub mod pools;
pub mod presence;
pub mod quick_join;
pub mod ratings;
pub mod roster;
pub mod seating;
pub mod tickets;
