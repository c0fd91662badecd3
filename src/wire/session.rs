//! The session document: the one place that says what a caller sees of a session.

use std::sync::Arc;

use serde::Serialize;
use serde_json::value::to_raw_value;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use crate::domain::{
    Address, Attributes, Host, Invite, JoinViaPresence, MatchId, Name, OnHostLeave, PlayerId, Rendered, Seat,
    SeatStatus, Session, SessionId, Settings, Sight, Slot, State, Time, Value,
};

/// A member view with more seats than this is kept once rendered, since all its members will want it.
const KEPT_FROM_SEATS: usize = 32;

/// A session. Anyone gets the listing; its host and members also get the fields that say "members only".
#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Session, example = example)]
pub struct SessionDoc<'a> {
    id: SessionId,
    #[serde(rename = "type")]
    kind: &'a Name,
    name: &'a str,
    state: State,
    /// Its host's lease has ended. It is unlisted and closed until the host is back.
    stale: bool,
    /// Rises with each change. A heartbeat is not a change.
    version: u64,
    host: HostDoc<'a>,
    /// Every seat counts, whatever its status.
    player_count: usize,
    public_slots: u32,
    private_slots: u32,
    open_public_slots: u32,
    open_private_slots: u32,
    /// A stranger could take a public slot now.
    joinable: bool,
    has_password: bool,
    /// Members only, unless `publish_address` is set and there is no password.
    address: Option<&'a Address>,
    /// With the address: `203.0.113.7:7777`, `[2001:db8::7]:7777`, or the `uri`.
    connect_string: Option<String>,
    build: Option<&'a str>,
    region: Option<&'a Name>,
    instance: Option<&'a str>,
    attributes: &'a Attributes,
    advertise: bool,
    allow_join_in_progress: bool,
    locked: bool,
    allow_guests: bool,
    allow_invites: bool,
    uses_presence: bool,
    join_via_presence: JoinViaPresence,
    lan: bool,
    dedicated: bool,
    publish_address: bool,
    ttl_secs: u32,
    grace_secs: u32,
    seat_ttl_secs: u32,
    code_length: u32,
    on_host_leave: OnHostLeave,
    created_at: Time,
    updated_at: Time,
    #[serde(rename = "match")]
    game: Option<MatchRef<'a>>,
    /// Members only.
    private_attributes: Option<&'a Attributes>,
    /// Members only.
    code: Option<&'a str>,
    /// Members only. In seating order.
    #[schema(value_type = Option<Vec<SeatDoc>>)]
    players: Option<Seats<'a>>,
    /// Members only.
    invites: Option<&'a [Invite]>,
    /// The host only.
    bans: Option<&'a [PlayerId]>,
    /// The host only: the server pool that it was offered to.
    pool: Option<&'a Name>,
    /// The host only, with `pool`: true until a match takes it.
    standby: Option<bool>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Host)]
pub struct HostDoc<'a> {
    /// `player`, `community`, or `server` for a trusted key.
    kind: &'a str,
    /// The player's id, or the key's name.
    id: &'a str,
    name: &'a str,
}

#[derive(Serialize, ToSchema)]
pub struct MatchRef<'a> {
    id: MatchId,
    queue: &'a Name,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Seat)]
pub struct SeatDoc<'a> {
    player_id: &'a PlayerId,
    display_name: Option<&'a str>,
    status: SeatStatus,
    slot: Slot,
    team: Option<u32>,
    attributes: &'a Attributes,
    /// False when only an untrusted host says that the player is here.
    verified: bool,
    since: Time,
}

impl<'a> From<&'a Arc<Seat>> for SeatDoc<'a> {
    fn from(seat: &'a Arc<Seat>) -> Self {
        Self {
            player_id: &seat.player_id,
            display_name: seat.display_name.as_deref(),
            status: seat.status,
            slot: seat.slot,
            team: seat.team,
            attributes: &seat.attributes,
            verified: seat.verified,
            since: seat.since,
        }
    }
}

struct Seats<'a>(&'a [Arc<Seat>]);

impl Serialize for Seats<'_> {
    /// In a large session each seat is rendered once, since the next version differs in only a few of them.
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.len() <= KEPT_FROM_SEATS {
            return serializer.collect_seq(self.0.iter().map(SeatDoc::from));
        }
        serializer.collect_seq(
            self.0.iter().map(|seat| seat.memo.get_or_init(|| to_raw_value(&SeatDoc::from(seat)).ok())),
        )
    }
}

impl<'a> SessionDoc<'a> {
    pub fn new(session: &'a Session, sight: Sight) -> Self {
        let settings = &*session.settings;
        let (member, host) = (sight >= Sight::Member, sight == Sight::Host);
        let address = session.address_for(sight);
        let pool = session.pool.as_ref().filter(|_| host);
        Self {
            id: session.id,
            kind: &settings.kind,
            name: &settings.name,
            state: session.state,
            stale: session.stale,
            version: session.version,
            host: HostDoc { kind: session.host.kind(), id: session.host.id(), name: session.host.name() },
            player_count: session.seats.len(),
            public_slots: settings.public_slots,
            private_slots: settings.private_slots,
            open_public_slots: session.open_slots(Slot::Public),
            open_private_slots: session.open_slots(Slot::Private),
            joinable: session.joinable(),
            has_password: settings.password.is_some(),
            address,
            connect_string: address.map(Address::connect_string),
            build: settings.build.as_deref(),
            region: settings.region.as_ref(),
            instance: settings.instance.as_deref(),
            attributes: &settings.attributes,
            advertise: settings.advertise,
            allow_join_in_progress: settings.allow_join_in_progress,
            locked: settings.locked,
            allow_guests: settings.allow_guests,
            allow_invites: settings.allow_invites,
            uses_presence: settings.uses_presence,
            join_via_presence: settings.join_via_presence,
            lan: settings.lan,
            dedicated: settings.dedicated,
            publish_address: settings.publish_address,
            ttl_secs: settings.ttl_secs,
            grace_secs: settings.grace_secs,
            seat_ttl_secs: settings.seat_ttl_secs,
            code_length: settings.code_length,
            on_host_leave: settings.on_host_leave,
            created_at: session.created_at,
            updated_at: session.updated_at,
            game: session.game.as_ref().map(|game| MatchRef { id: game.id, queue: &game.queue }),
            private_attributes: member.then_some(&settings.private_attributes),
            code: session.code.as_deref().filter(|_| member),
            players: member.then(|| Seats(&session.seats)),
            invites: member.then_some(&session.invites),
            bans: host.then_some(&session.bans),
            pool: pool.map(|pool| &pool.name),
            standby: pool.map(|_| session.on_standby()),
        }
    }
}

/// For the OpenAPI document: a dedicated server's listing.
fn example() -> serde_json::Value {
    let settings = Settings {
        public_slots: 16,
        address: Some(Address::Socket { host: "203.0.113.7".into(), port: 7777 }),
        attributes: [("map", Value::Text("Dust".into()))].into_iter().collect(),
        ..Settings::defaults(Name::GAME, "EU 1", true, false)
    };
    let id = SessionId(uuid::uuid!("019b54f2-8c00-7a3e-9d41-6f2b8e5c7a10"));
    let host = Host::Server { id: Name::known("eu-fleet") };
    let session = Session::new(id, host, settings, Time::from_millis(1_798_192_800_123));
    serde_json::json!(SessionDoc::new(&session, Sight::Listing))
}

/// The listing, rendered once for each version, so that a page of results is mostly a copy.
pub fn listing(session: &Session) -> &Rendered {
    kept(session, Sight::Listing)
}

pub fn session(session: &Session, sight: Sight) -> Rendered {
    if sight == Sight::Listing || session.seats.len() > KEPT_FROM_SEATS {
        kept(session, sight).clone()
    } else {
        super::render(&SessionDoc::new(session, sight))
    }
}

fn kept(session: &Session, sight: Sight) -> &Rendered {
    let memo = match sight {
        Sight::Listing => &session.memo.listing,
        _ => &session.memo.inside.get_or_init(Box::default)[usize::from(sight == Sight::Host)],
    };
    memo.get_or_init(|| {
        // Copied, to give back the spare room of the buffer that it was written in.
        let Rendered { json, hash } = super::render(&SessionDoc::new(session, sight));
        Rendered { json: bytes::Bytes::copy_from_slice(&json), hash }
    })
}
