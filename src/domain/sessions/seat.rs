//! This module defines a player's place in a session.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;
use smol_str::SmolStr;
use utoipa::ToSchema;

use crate::domain::{
    Attributes, Cached, MatchedAs, Network, PlayerId, Profile, Record, Session, Stored, Time,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SeatStatus {
    /// The seat is held for the player, for one lease.
    Reserved,
    /// The player is in the session, but not yet on the server.
    Joined,
    /// The host saw the player connect.
    Registered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    Public,
    Private,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    /// The seat's place in seating order, from 0. A session never uses a number twice. Callers are shown one more.
    pub number: u64,
    pub player_id: PlayerId,
    pub display_name: Option<SmolStr>,
    pub guest: bool,
    /// The address of the guest who took this seat, or who had it reserved.
    pub guest_address: Option<Network>,
    pub status: SeatStatus,
    pub slot: Slot,
    pub team: Option<u32>,
    /// Few seats have this, so it is boxed.
    pub matched: Option<Box<MatchedAs>>,
    pub attributes: Attributes,
    /// False when only an untrusted host says that the player is here.
    pub verified: bool,
    /// True once the player has joined with their own token.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub came_with_token: bool,
    /// The session's version when the player became a member. They get no message from before it.
    pub joined_version: Option<u64>,
    pub since: Time,
    pub token: SmolStr,
    /// Why a `reserved` seat is held.
    pub hold: Option<Hold>,
    /// When a lease that can't be renewed ends, on the service clock.
    pub due_ms: Option<i64>,
    #[serde(skip)]
    pub cache: Cached<Option<Box<RawValue>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    /// The player was here, and is expected back.
    Reconnect,
    /// This party leader is bringing the player along. The id is boxed, since few seats have one.
    Party(Box<PlayerId>),
}

/// How the seats of two versions of a session differ. A changed seat is both gained and vacated.
#[derive(Clone, Copy)]
pub struct SeatChanges<'a> {
    old: &'a [Arc<Seat>],
    new: &'a [Arc<Seat>],
}

impl<'a> SeatChanges<'a> {
    /// A record that is absent, or is no session, has no seats.
    pub fn between(before: Option<&'a Record>, after: Option<&'a Record>) -> Self {
        let [old, new] = [before, after]
            .map(|record| record.and_then(Session::from_record).map_or(&[][..], |session| &session.seats));
        Self { old, new }
    }

    pub fn gained(self) -> impl Iterator<Item = &'a Seat> {
        only_in(self.new, self.old)
    }

    pub fn vacated(self) -> impl Iterator<Item = &'a Seat> {
        only_in(self.old, self.new)
    }
}

/// The two versions share every seat that did not change, so their pointers tell.
fn only_in<'a>(seats: &'a [Arc<Seat>], others: &'a [Arc<Seat>]) -> impl Iterator<Item = &'a Seat> {
    let is_shared = move |seat: &Arc<Seat>| {
        let found = others.binary_search_by_key(&seat.number, |other| other.number);
        found.is_ok_and(|at| Arc::ptr_eq(&others[at], seat))
    };
    seats.iter().filter(move |seat| !is_shared(seat)).map(Arc::as_ref)
}

impl Seat {
    pub fn profile(&self) -> Profile {
        Profile {
            player_id: self.player_id.clone(),
            display_name: self.display_name.clone(),
            guest: self.guest,
        }
    }

    /// Returns whether the player is a member. A player is a member of only one session of each type.
    pub fn is_member(&self) -> bool {
        self.verified && self.status != SeatStatus::Reserved
    }
}
