//! This module defines the session document: the one place that says what a caller sees of a session.

use std::sync::Arc;

use serde::Serialize;
use serde_json::value::to_raw_value;
use serde_with::skip_serializing_none;
use utoipa::ToSchema;

use crate::domain::{
    Address, AttributeValue, Attributes, Host, Invite, JoinViaPresence, MatchId, Name, OnHostLeave, PlayerId,
    Rendered, Seat, SeatStatus, Session, SessionId, SessionJson, SessionState, Settings, Slot, Time,
    Visibility,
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
    state: SessionState,
    /// Its host's lease has ended. It is unlisted and closed until the host is back.
    stale: bool,
    /// Rises with each change. A heartbeat is not a change.
    version: u64,
    host: HostDoc<'a>,
    /// Every seat, whatever its status, or `reported_players` if that is more.
    player_count: u32,
    /// The members who came with their own token and are not guests. No host can make this number up.
    verified_count: u32,
    /// The game server's own count, if it has sent one.
    reported_players: Option<u32>,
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
    match_link: Option<MatchRef<'a>>,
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
    /// This seat's own for as long as it lasts. It starts at 1, or at 2 in a dedicated session.
    number: u64,
    display_name: Option<&'a str>,
    status: SeatStatus,
    slot: Slot,
    team: Option<u32>,
    /// The name that the match's queue gives this kind of team.
    team_name: Option<&'a Name>,
    /// The role that the matchmaker gave the player.
    role: Option<&'a Name>,
    attributes: &'a Attributes,
    /// False when only an untrusted host says that the player is here.
    verified: bool,
    since: Time,
}

impl<'a> From<&'a Arc<Seat>> for SeatDoc<'a> {
    fn from(seat: &'a Arc<Seat>) -> Self {
        let matched = seat.matched.as_deref();
        let on_its_team = matched.filter(|matched| seat.team == Some(matched.team));
        Self {
            number: seat.number + 1,
            player_id: &seat.player_id,
            display_name: seat.display_name.as_deref(),
            status: seat.status,
            slot: seat.slot,
            team: seat.team,
            team_name: on_its_team.and_then(|matched| matched.team_name.as_ref()),
            role: matched.and_then(|matched| matched.role.as_ref()),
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
            self.0.iter().map(|seat| seat.cache.get_or_init(|| to_raw_value(&SeatDoc::from(seat)).ok())),
        )
    }
}

impl<'a> SessionDoc<'a> {
    pub fn new(session: &'a Session, visibility: Visibility) -> Self {
        // There is no `..` here, so that a new setting does not compile until it is shown or left out on purpose.
        let Settings {
            ref kind,
            ref name,
            public_slots,
            private_slots,
            reported_players,
            advertise,
            allow_join_in_progress,
            locked,
            allow_guests,
            allow_invites,
            uses_presence,
            join_via_presence,
            lan,
            dedicated,
            ref build,
            ref region,
            publish_address,
            ref attributes,
            ref private_attributes,
            ttl_secs,
            grace_secs,
            seat_ttl_secs,
            ref instance,
            code_length,
            ref password,
            on_host_leave,
            address: _,
        } = *session.settings;
        let (member, host) = (visibility >= Visibility::Member, visibility == Visibility::Host);
        let address = session.address_for(visibility);
        let pool = if host { session.pool.as_ref() } else { None };
        Self {
            id: session.id,
            kind,
            name,
            state: session.state,
            stale: session.stale,
            version: session.version,
            host: HostDoc { kind: session.host.kind(), id: session.host.id(), name: session.host.name() },
            player_count: session.player_count(),
            verified_count: session.verified_count(),
            reported_players,
            public_slots,
            private_slots,
            open_public_slots: session.open_slots(Slot::Public),
            open_private_slots: session.open_slots(Slot::Private),
            joinable: session.joinable(),
            has_password: password.is_some(),
            address,
            connect_string: address.map(Address::connect_string),
            build: build.as_deref(),
            region: region.as_ref(),
            instance: instance.as_deref(),
            attributes,
            advertise,
            allow_join_in_progress,
            locked,
            allow_guests,
            allow_invites,
            uses_presence,
            join_via_presence,
            lan,
            dedicated,
            publish_address,
            ttl_secs,
            grace_secs,
            seat_ttl_secs,
            code_length,
            on_host_leave,
            created_at: session.created_at,
            updated_at: session.updated_at,
            match_link: session.match_link.as_ref().map(|game| MatchRef { id: game.id, queue: &game.queue }),
            private_attributes: member.then_some(private_attributes),
            code: if member { session.code.as_deref() } else { None },
            players: member.then(|| Seats(&session.seats)),
            invites: member.then_some(&session.invites),
            bans: host.then_some(&session.bans),
            pool: pool.map(|pool| &pool.name),
            standby: pool.map(|_| session.on_standby()),
        }
    }
}

/// Returns a dedicated server's listing, as the OpenAPI document's example.
fn example() -> serde_json::Value {
    let settings = Settings {
        public_slots: 16,
        address: Some(Address::Socket { host: "203.0.113.7".into(), port: 7777 }),
        attributes: [("map", AttributeValue::Text("Dust".into()))].into_iter().collect(),
        ..Settings::defaults(Name::GAME, "EU 1", true, false)
    };
    let id = SessionId(uuid::uuid!("019b54f2-8c00-7a3e-9d41-6f2b8e5c7a10"));
    let host = Host::Server { id: Name::known("eu-fleet") };
    let session = Session::new(id, host, settings, Time::from_millis(1_798_192_800_123));
    serde_json::json!(SessionDoc::new(&session, Visibility::Listing))
}

/// Returns the listing, rendered once for each version, so that a page of results is mostly a copy.
pub fn listing(session: &Session) -> &SessionJson {
    session.cache.listing.get_or_init(|| render(session, Visibility::Listing))
}

/// Returns the listing with only some of its attributes.
pub fn listing_with(session: &Session, attribute_keys: &[String]) -> SessionJson {
    let is_wanted = |key: &str| attribute_keys.iter().any(|wanted| wanted.eq_ignore_ascii_case(key));
    let wanted = session.settings.attributes.iter().filter(|(key, _)| is_wanted(key));
    let attributes: Attributes = wanted.map(|(key, value)| (key, value.clone())).collect();
    render_document(&SessionDoc { attributes: &attributes, ..SessionDoc::new(session, Visibility::Listing) })
}

/// Returns the session as a caller with this much of a view sees it.
pub fn session(session: &Session, visibility: Visibility) -> SessionJson {
    if visibility == Visibility::Listing {
        return listing(session).clone();
    }
    if !is_kept(session, visibility) {
        return render(session, visibility);
    }
    let [for_members, for_the_host] = &**session.cache.member_views.get_or_init(Box::default);
    let cached = if visibility == Visibility::Host { for_the_host } else { for_members };
    cached.get_or_init(|| render(session, visibility)).clone()
}

/// A session on its way into one reply.
#[derive(Serialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "it lives on the stack, and only until the reply is rendered")]
pub enum Shown<'a> {
    Kept(SessionJson),
    /// JSON that is to be put into other JSON is parsed once more, so what would not be kept is not rendered first.
    Fresh(SessionDoc<'a>),
}

impl<'a> Shown<'a> {
    pub fn new(shown: &'a Session, visibility: Visibility) -> Self {
        if is_kept(shown, visibility) {
            Self::Kept(session(shown, visibility))
        } else {
            Self::Fresh(SessionDoc::new(shown, visibility))
        }
    }

    pub fn expected_bytes(&self) -> usize {
        match self {
            Self::Kept(kept) => kept.json.get().len(),
            Self::Fresh(document) => 1_024 + 256 * document.players.as_ref().map_or(0, |seats| seats.0.len()),
        }
    }

    /// Makes a reply of the session alone.
    pub fn rendered(self) -> Rendered {
        match self {
            Self::Kept(kept) => kept.into(),
            Self::Fresh(_) => super::rendered(super::to_json(&self, self.expected_bytes())),
        }
    }
}

fn is_kept(session: &Session, visibility: Visibility) -> bool {
    visibility == Visibility::Listing || session.seats.len() > KEPT_FROM_SEATS
}

fn render(session: &Session, visibility: Visibility) -> SessionJson {
    render_document(&SessionDoc::new(session, visibility))
}

fn render_document(document: &SessionDoc) -> SessionJson {
    // Only a map whose keys aren't strings can fail, and a session has none.
    let json = to_raw_value(document).unwrap_or_default();
    SessionJson { hash: xxhash_rust::xxh3::xxh3_64(json.get().as_bytes()), json: json.into() }
}
