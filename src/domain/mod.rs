//! The records, and the rules that change them. Nothing here does I/O or reads a clock.

mod address;
mod admission;
mod attributes;
mod caller;
pub mod check;
mod ids;
mod issuer;
pub mod limits;
mod network;
mod patch;
mod proposal;
mod queue;
mod refusal;
mod seat;
mod session;
mod settings;
mod ticket;
mod time;
mod unknown;

pub use self::{
    address::*, attributes::*, caller::*, ids::*, issuer::*, network::*, patch::*, proposal::*, queue::*,
    refusal::*, seat::*, session::*, settings::*, ticket::*, time::*, unknown::*,
};
