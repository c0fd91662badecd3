//! This module defines every limit that a caller can run into. A test holds `docs/limits.md` to these values.

/// Declares the limits, and lists them by name for that test.
macro_rules! limits {
    ($($name:ident: $kind:ty = $value:expr;)*) => {
        $(pub const $name: $kind = $value;)*
        #[cfg(test)]
        const ALL: &[(&str, u64)] = &[$((stringify!($name), $name as u64)),*];
    };
}

limits! {
    BODY_BYTES: usize = 1 << 20;
    HEADER_BYTES: usize = 32 << 10;
    TEXT_CHARS: usize = 128;
    NAME_CHARS: usize = 64;
    MESSAGE_CHARS: usize = 512;
    URL_CHARS: usize = 2_048;

    SEATS: usize = 1_000;
    SESSION_BANS: usize = 1_000;
    SESSION_INVITES: usize = 1_000;
    SESSION_KICKS: usize = 32;
    KICK_AVOIDED_SECS: u32 = 600;
    ATTRIBUTE_KEYS: usize = 64;
    ATTRIBUTE_KEY_CHARS: usize = 64;
    ATTRIBUTE_BYTES: usize = 16 << 10;
    PLAYER_ATTRIBUTE_BYTES: usize = 2 << 10;
    MIN_CODE_CHARS: u32 = 4;
    MAX_CODE_CHARS: u32 = 12;

    MIN_LEASE_SECS: u32 = 2;
    MAX_LEASE_SECS: u32 = 86_400;
    UNTRUSTED_LEASE_SECS: u32 = 600;
    WAIT_SECS: u32 = 55;
    TOKEN_SECS: u32 = 30 * 86_400;
    SAMPLE_PERIOD_SECS: u32 = 86_400;
    RETIRED_SECRETS: usize = 8;
    SERVICE_BUILDS: usize = 64;
    MAINTENANCE_PLAYERS: usize = 1_000;
    EXPORTED_EVENTS: i64 = 20_000;
    FOUND_RESULTS: usize = 50;
    COUNTED_DELIVERIES: i64 = 1_000_000;

    FILTER_COMPARISONS: usize = 64;
    FILTER_LEVELS: usize = 8;
    FILTER_LIST_VALUES: usize = 100;
    PAGE_RESULTS: usize = 200;
    SORT_KEYS: usize = 4;
    FACET_FIELDS: usize = 8;
    FACET_VALUES: usize = 50;
    LATENCY_REGIONS: usize = 64;
    SEARCH_STEPS: usize = 60_000_000;

    TICKET_SECS: u32 = 86_400;
    TICKET_COMBINATIONS: usize = 1_024;
    SKILL: u32 = 1_000_000_000;
    IMPORTED_RATING: u32 = 10_000;
    TICKET_QUEUES: usize = 8;
    TEAM_KINDS: usize = 8;
    ROLES: usize = 15;
    QUEUE_RULES: usize = 16;
    STEPS: usize = 16;
    ACCEPT_SECS: u32 = 600;
    PENALTY_SECS: u32 = 30 * 86_400;
    OFFENCE_KEPT_SECS: u32 = 86_400;
    REMATCH_SECS: u32 = 86_400;
    RECENT_MATCHES: usize = 32;
    BLOCKS: usize = 500;
    BLOCKS_KEPT_DAYS: u32 = 730;

    PLAYER_SESSION_TYPES: usize = 16;
    PLAYER_SEATS: usize = 64;
    PLAYER_DEDICATED_SESSIONS: usize = 16;
    PLAYER_INVITES: usize = 50;
    INVITES_FROM_ONE_SENDER: usize = 3;
    INVITES_FROM_ONE_ADDRESS: usize = 10;
    DECLINED_SECS: u32 = 60;
    FRIENDS: usize = 2_000;
    PRESENCE_PLAYERS: usize = 200;
    MESSAGE_BYTES: usize = 16_384;
    MESSAGE_SECS: u32 = 120;
    RELAY_CREDENTIAL_SECS: u32 = 21_600;

    PLAYER_GUESSES_PER_MINUTE: u64 = 10;
    ADDRESS_GUESSES_PER_MINUTE: u64 = 1_000;
    ADDRESS_REPEATED_GUESSES_PER_MINUTE: u64 = 100;
    GUEST_SIGN_INS_PER_SECOND: u64 = 5;
    GUEST_SIGN_IN_BURST: u64 = 200;
    STEAM_APPS: usize = 16;
    STEAM_TICKET_BYTES: usize = 2_560;
    STEAM_FAILURES_PER_MINUTE: u64 = 20;
    STEAM_PAUSE_SECS: u32 = 300;
    IDEMPOTENCY_KEY_CHARS: usize = 255;
    REPLAY_SECS: u32 = 600;
    FRIENDS_KEPT_DAYS: u32 = 90;
    NO_SHOW_SERVERS: usize = 5;
    NO_SHOW_SECS: u32 = 600;
    SHORTAGE_SECS: u32 = 10;
    FLEET_SERVERS: u32 = 100_000;

    KEY_SHARE: u64 = 32;
    ADDRESS_SHARE: u64 = 20;
    STORAGE_BYTES_PER_SECOND: u64 = 32_000;
    STORAGE_BURST_BYTES: u64 = 8_000_000;
    WORK_MICROS_PER_SECOND: u64 = 25_000;
    WORK_BURST_MICROS: u64 = 2_000_000;
    STALL_MICROS_PER_SECOND: u64 = 3_000;
    STALL_BURST_MICROS: u64 = 100_000;
    HOSTED_BYTES: u64 = 2_500_000;
    IN_FLIGHT_BYTES: u64 = 4_000_000;
    HELD_POLLS: u64 = 32;
    ESSENTIAL_CALLS_PER_SECOND: u64 = 10;
    ESSENTIAL_CALL_BURST: u64 = 200;
}

#[cfg(test)]
mod tests {
    use super::ALL;

    #[test]
    fn the_manual_states_every_limit_with_its_value() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/limits.md")).unwrap();
        let stated: Vec<(&str, u64)> = manual
            .lines()
            .filter_map(|row| {
                let cells: Vec<&str> = row.split('|').map(str::trim).collect();
                let name = cells.get(3)?.strip_prefix('`')?.strip_suffix('`')?;
                Some((name, cells[2].replace(',', "").parse().ok()?))
            })
            .collect();

        assert_eq!(stated, ALL);
    }
}
