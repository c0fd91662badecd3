// What calls send. Members are named as in the API; one that is not set takes the server's default.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "muster/filter.hpp"
#include "muster/replies.hpp"
#include "muster/value.hpp"

namespace muster {

/// For a create, or for an update, in which `""` clears a text and `Address{}` the address.
struct Settings {
  std::optional<std::string> type;
  std::optional<std::string> name;
  std::optional<int> public_slots;
  std::optional<int> private_slots;
  std::optional<bool> advertise;
  std::optional<bool> allow_join_in_progress;
  std::optional<bool> locked;
  std::optional<bool> allow_guests;
  std::optional<bool> allow_invites;
  std::optional<bool> uses_presence;
  std::optional<JoinViaPresence> join_via_presence;
  std::optional<bool> lan;
  std::optional<bool> dedicated;
  std::optional<std::string> build;
  std::optional<std::string> region;
  std::optional<Address> address;
  std::optional<bool> publish_address;
  Attributes attributes;
  Attributes private_attributes;
  std::optional<int> ttl_secs;
  std::optional<int> grace_secs;
  std::optional<int> seat_ttl_secs;
  std::optional<std::string> instance;
  std::optional<int> code_length;
  std::optional<std::string> password;
  std::optional<OnHostLeave> on_host_leave;
  /// Only for a create.
  std::optional<bool> leave_current;
  /// Only for a create.
  std::optional<bool> with_party;
};

/// A player to register or reserve for: by `seat_token`, or by `player_id`.
struct Player {
  std::optional<std::string> seat_token;
  std::optional<std::string> player_id;
  std::optional<std::string> display_name;
  std::optional<int> team;
  Attributes attributes;
};

struct SeatChanges {
  Attributes attributes;
  /// Only the host may set it.
  std::optional<int> team;
};

struct KickOptions {
  std::optional<bool> ban;
  std::optional<std::string> reason;
};

struct JoinOptions {
  std::optional<std::string> build;
  std::optional<std::string> password;
  Attributes attributes;
  std::optional<bool> leave_current;
  std::optional<bool> with_party;
};

struct FollowOptions : JoinOptions {
  std::optional<std::string> type;
};

/// Pings in milliseconds, by region.
using Latencies = std::map<std::string, int>;

/// What a search and a quick join share.
struct Query {
  Filter filter;
  std::optional<std::string> type;
  std::optional<std::string> build;
  std::optional<bool> lan;
  std::vector<std::string> sort;
  Latencies latencies;
  std::optional<int> ping_bucket_ms;
};

struct SearchRequest : Query {
  std::optional<int> min_open_slots;
  std::vector<std::string> include;
  std::optional<int> limit;
  std::optional<std::string> cursor;
  std::vector<std::string> facets;
  std::optional<std::string> explain;
};

struct QuickJoinRequest : Query {
  Attributes attributes;
  std::optional<bool> leave_current;
  std::optional<bool> with_party;
  std::optional<Settings> create;
};

struct TicketRequest {
  std::string queue;
  std::optional<std::string> build;
  Attributes attributes;
  Latencies latencies;
  std::optional<bool> with_party;
  std::optional<int> ttl_secs;
};

struct TokenRequest {
  std::string player_id;
  std::optional<std::string> display_name;
  std::optional<int> ttl_secs;
};

struct MatchResult {
  /// Each team's place, from 1. Equal ranks are a draw.
  std::vector<int> team_ranks;
  /// The API's `void`: the match rates nobody.
  std::optional<bool> voided;
};

}  // namespace muster
