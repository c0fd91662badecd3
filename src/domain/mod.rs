//! This module holds the records, and the rules that change them. Nothing here does I/O or reads a clock.
//!
//! A rule is a function that reads a [`Draft`], and then changes it or refuses. It does its own authorisation,
//! since a session's host can change. It may be run more than once, so it has no other effect.
//!
//! Each feature's folder holds its records and its rules. The records are exported from here, and a rule is
//! called by the name of its file, as in `roster::register`.

pub mod access;
pub mod check;
pub mod engine_habits;
pub mod expiry;
pub mod limits;
pub mod matcher;
pub mod matchmaking;
pub mod overview;
mod refusal;
pub mod search;
pub mod sessions;
#[cfg(test)]
mod simulation;
pub mod social;
mod transaction;
mod values;
pub mod wire;

pub use self::access::api_key::{ApiKey, KeyName};
pub use self::access::ban::Ban;
pub use self::access::caller::{Caller, Host, Identity, Profile, Role};
pub use self::access::delivery::{Delivery, DeliveryStatus};
pub use self::access::issuer::{Issuer, IssuerNames, NamedIssuer};
pub use self::access::payer::Payer;
pub use self::access::secret::Secret;
pub use self::access::service::{Maintenance, Service};
pub use self::access::steam::Steam;
pub use self::access::tokens::TokenRevocation;
pub use self::access::webhook::Webhook;
pub use self::matchmaking::match_link::{MatchLink, PoolLink};
pub use self::matchmaking::match_record::{
    LineupEntry, Match, MatchLineup, MatchResult, Rating, Ratings, Substitution,
};
pub use self::matchmaking::no_shows::{AwaitedPlayers, TiedUpServers};
pub use self::matchmaking::offences::{Offence, Penalty};
pub use self::matchmaking::player_details::{MatchedAs, PlayerDetails, RecentMatch};
pub use self::matchmaking::prompt::Prompt;
pub use self::matchmaking::proposal::{Backfill, Proposal};
pub use self::matchmaking::queue::{BlockScope, Queue, QueueRules};
pub use self::matchmaking::rematches::RecentMatches;
pub use self::matchmaking::shortages::Shortage;
pub use self::matchmaking::teams::Teams;
pub use self::matchmaking::ticket::{Latencies, QueueEntry, Ticket, TicketStatus};
pub use self::refusal::{ErrorCode, Refusal};
pub use self::sessions::address::{Address, AddressRequest};
pub use self::sessions::alias::Alias;
pub use self::sessions::password::Password;
pub use self::sessions::player::{ListedInvite, ListedSeat, Player, WaitingTicket};
pub use self::sessions::seat::{Hold, Seat, SeatChanges, SeatStatus, Slot};
pub use self::sessions::session::{Invite, Kick, Session, SessionState, Visibility};
pub use self::sessions::settings::{CreateRequest, JoinViaPresence, OnHostLeave, Settings, SettingsPatch};
pub use self::sessions::tombstone::{DestroyReason, Tombstone, session_not_found};
pub use self::social::blocks::Blocks;
pub use self::social::declines::Declines;
pub use self::social::erasure::Erasure;
pub use self::social::friends::Friends;
pub use self::social::message::{ExpiredMessages, Message, MessageCounter, MessageId};
pub use self::transaction::audit::{AuditEntry, AuditType};
pub use self::transaction::draft::{BatchOutcome, Changes, ClockReadings, Draft, Fetched, NotFetched};
pub use self::transaction::event::{Event, EventReason, EventType, LeaveReason};
pub use self::transaction::holdings::HoldingsByPayer;
pub use self::transaction::lease::Lease;
pub use self::transaction::records::{ColdRecord, LiveRecord, Record, RecordKey, Records, Stored, not_found};
pub use self::transaction::replay::Replay;
pub use self::transaction::replay::{ReplyShape, SessionOutline};
pub use self::values::attributes::{AttributeValue, Attributes, AttributesPatch, Number};
pub use self::values::cached::{Cached, Rendered, SessionJson};
pub use self::values::ids::{KeyId, MatchId, Name, PlayerId, SessionId, TicketId};
pub use self::values::network::{Network, is_private_host};
pub use self::values::time::Time;
