// What calls give. Members are named as in the API; one that a reply leaves out is empty, zero or false.
// Times are RFC 3339 text. A value that a newer server adds to an enum is `unknown`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "muster/value.hpp"

namespace muster {

enum class SessionState { unknown, pending, in_progress, ended };
enum class HostKind { unknown, player, community, server };
enum class SeatStatus { unknown, reserved, joined, registered };
// `public` and `private` are keywords.
enum class Slot { unknown, public_slot, private_slot };
enum class JoinViaPresence { unknown, anyone, friends, nobody };
enum class OnHostLeave { unknown, destroy, migrate };
enum class TicketStatus { unknown, waiting, matched, cancelled, expired };

/// A `port`, alone or with a `host` or a `proof`; or a `uri`.
struct Address {
  std::optional<int> port;
  std::optional<std::string> host;
  std::optional<std::string> proof;
  std::optional<std::string> uri;
};

struct Host {
  HostKind kind{};
  std::string id;
  std::string name;
};

struct Seat {
  std::string player_id;
  std::string display_name;
  SeatStatus status{};
  Slot slot{};
  std::optional<int> team;
  Attributes attributes;
  bool verified{};
  std::string since;
};

struct Invite {
  std::string player_id;
  std::string inviting_player_id;
  std::string expires_at;
};

struct Match {
  std::string id;
  std::string queue;
};

struct Session {
  std::string id;
  SessionState state{};
  bool stale{};
  std::int64_t version{};
  std::string created_at;
  std::string updated_at;
  Host host;
  int player_count{};
  int open_public_slots{};
  int open_private_slots{};
  bool joinable{};
  bool has_password{};
  std::string connect_string;
  std::optional<Match> match;

  std::string type;
  std::string name;
  int public_slots{};
  int private_slots{};
  bool advertise{};
  bool allow_join_in_progress{};
  bool locked{};
  bool allow_guests{};
  bool allow_invites{};
  bool uses_presence{};
  JoinViaPresence join_via_presence{};
  bool lan{};
  bool dedicated{};
  std::string build;
  std::string region;
  std::optional<Address> address;
  bool publish_address{};
  Attributes attributes;
  int ttl_secs{};
  int grace_secs{};
  int seat_ttl_secs{};
  std::string instance;
  int code_length{};
  OnHostLeave on_host_leave{};

  // The rest is shown only to members, or only to the host.
  std::vector<Seat> players;
  Attributes private_attributes;
  std::string code;
  std::vector<Invite> invites;
  std::vector<std::string> bans;
  /// The pool that it was offered to.
  std::string pool;
  /// True until a match takes it from the pool.
  bool standby{};
};

struct FacetCount {
  Value value;
  int count{};
};

struct Reason {
  std::string code;
  std::string desc;
};

struct Explanation {
  bool listed{};
  std::vector<Reason> reasons;
};

struct SearchReply {
  std::vector<Session> items;
  int total{};
  std::string next_cursor;
  std::map<std::string, std::vector<FacetCount>> facets;
  std::optional<Explanation> explanation;
};

struct Presence {
  std::string player_id;
  Session session;
};

struct Ticket {
  std::string id;
  std::string queue;
  TicketStatus status{};
  std::vector<std::string> player_ids;
  std::string session_id;
  std::string reason;
  std::string created_at;
};

struct PendingInvite {
  std::string session_id;
  std::string inviting_player_id;
  std::string inviting_player_uuid;
};

/// A player's seats and invites in sessions of one type.
struct SessionsOfType {
  std::string type;
  std::vector<std::string> session_ids;
  std::vector<std::string> reserved_sessions;
  /// By session id.
  std::map<std::string, PendingInvite> pending_invites;
};

struct WaitingTicket {
  std::string id;
  std::string queue;
};

struct Token {
  std::string token;
  std::string player_id;
  int expires_in{};
};

struct Identity {
  std::string player_id;
  /// For a guest: store it, to be the same player next time.
  std::string device_secret;
};

}  // namespace muster
