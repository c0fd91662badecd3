//! Events delivered to receivers that are well, slow, down or misdirected.

mod delivery;
mod failures;
mod receiver;

pub use receiver::{Mood, Receiver};
