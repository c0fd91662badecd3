// The name on the wire of each member and each enum value: one list serves both directions.
#pragma once

#include <array>

#include "wire.hpp"

namespace muster::detail {

template <class T>
struct Tag {};

// In the order of the enum's values.
constexpr auto names(Tag<SessionState> /*tag*/) { return std::array{"unknown", "pending", "in_progress", "ended"}; }
constexpr auto names(Tag<HostKind> /*tag*/) { return std::array{"unknown", "player", "community", "server"}; }
constexpr auto names(Tag<SeatStatus> /*tag*/) { return std::array{"unknown", "reserved", "joined", "registered"}; }
constexpr auto names(Tag<Slot> /*tag*/) { return std::array{"unknown", "public", "private"}; }
constexpr auto names(Tag<JoinViaPresence> /*tag*/) { return std::array{"unknown", "anyone", "friends", "nobody"}; }
constexpr auto names(Tag<OnHostLeave> /*tag*/) { return std::array{"unknown", "destroy", "migrate"}; }
constexpr auto names(Tag<TicketStatus> /*tag*/) {
  return std::array{"unknown", "waiting", "matched", "cancelled", "expired"};
}
constexpr auto names(Tag<ErrorCode> /*tag*/) {
  return std::array{"unknown",
                    "network",
                    "unexpected_reply",
                    "invalid_request",
                    "invalid_filter",
                    "invalid_cursor",
                    "unauthenticated",
                    "token_expired",
                    "forbidden",
                    "not_a_member",
                    "invite_required",
                    "wrong_password",
                    "banned",
                    "invalid_seat_token",
                    "session_not_found",
                    "no_match",
                    "not_found",
                    "method_not_allowed",
                    "version_mismatch",
                    "too_large",
                    "session_full",
                    "session_closed",
                    "already_in_session",
                    "build_mismatch",
                    "invalid_state",
                    "slots_in_use",
                    "already_queued",
                    "limit_reached",
                    "idempotency_mismatch",
                    "rate_limited",
                    "unavailable"};
}

// `describe(Tag<T>, it, visit)` calls `visit(name, member)` for each member of `it`, which is a `T`.
#define MUSTER_DESCRIBE(Type, ...)               \
  template <class T, class Visit>                \
  void describe(Tag<Type>, T& it, Visit visit) { \
    __VA_ARGS__;                                 \
  }
#define F(member) visit(#member, it.member)
#define BASE(Type) describe(Tag<Type>{}, it, visit)

MUSTER_DESCRIBE(Address, F(port), F(host), F(proof), F(uri))
MUSTER_DESCRIBE(Host, F(kind), F(id), F(name))
MUSTER_DESCRIBE(Seat, F(player_id), F(display_name), F(status), F(slot), F(team), F(attributes), F(verified), F(since))
MUSTER_DESCRIBE(Invite, F(player_id), F(inviting_player_id), F(expires_at))
MUSTER_DESCRIBE(Match, F(id), F(queue))
MUSTER_DESCRIBE(Session, F(id), F(state), F(stale), F(version), F(created_at), F(updated_at), F(host), F(player_count),
                F(open_public_slots), F(open_private_slots), F(joinable), F(has_password), F(connect_string), F(match),
                F(type), F(name), F(public_slots), F(private_slots), F(advertise), F(allow_join_in_progress), F(locked),
                F(allow_guests), F(allow_invites), F(uses_presence), F(join_via_presence), F(lan), F(dedicated),
                F(build), F(region), F(address), F(publish_address), F(attributes), F(ttl_secs), F(grace_secs),
                F(seat_ttl_secs), F(instance), F(code_length), F(on_host_leave), F(players), F(private_attributes),
                F(code), F(invites), F(bans), F(pool), F(standby))
MUSTER_DESCRIBE(FacetCount, F(value), F(count))
MUSTER_DESCRIBE(Reason, F(code), F(desc))
MUSTER_DESCRIBE(Explanation, F(listed), F(reasons))
MUSTER_DESCRIBE(SearchReply, F(items), F(total), F(next_cursor), F(facets), F(explanation))
MUSTER_DESCRIBE(Presence, F(player_id), F(session))
MUSTER_DESCRIBE(Ticket, F(id), F(queue), F(status), F(player_ids), F(session_id), F(reason), F(created_at))
MUSTER_DESCRIBE(PendingInvite, F(session_id), F(inviting_player_id), F(inviting_player_uuid))
MUSTER_DESCRIBE(SessionsOfType, F(type), F(session_ids), F(reserved_sessions), F(pending_invites))
MUSTER_DESCRIBE(WaitingTicket, F(id), F(queue))
MUSTER_DESCRIBE(Token, F(token), F(player_id), F(expires_in))
MUSTER_DESCRIBE(Identity, F(player_id), F(device_secret))
MUSTER_DESCRIBE(Settings, F(type), F(name), F(public_slots), F(private_slots), F(advertise), F(allow_join_in_progress),
                F(locked), F(allow_guests), F(allow_invites), F(uses_presence), F(join_via_presence), F(lan),
                F(dedicated), F(build), F(region), F(address), F(publish_address), F(attributes), F(private_attributes),
                F(ttl_secs), F(grace_secs), F(seat_ttl_secs), F(instance), F(code_length), F(password),
                F(on_host_leave), F(leave_current), F(with_party))
MUSTER_DESCRIBE(Player, F(seat_token), F(player_id), F(display_name), F(team), F(attributes))
MUSTER_DESCRIBE(SeatChanges, F(attributes), F(team))
MUSTER_DESCRIBE(KickOptions, F(ban), F(reason))
MUSTER_DESCRIBE(JoinOptions, F(build), F(password), F(attributes), F(leave_current), F(with_party))
MUSTER_DESCRIBE(FollowOptions, BASE(JoinOptions), F(type))
MUSTER_DESCRIBE(Query, F(filter), F(type), F(build), F(lan), F(sort), F(latencies), F(ping_bucket_ms))
MUSTER_DESCRIBE(SearchRequest, BASE(Query), F(min_open_slots), F(include), F(limit), F(cursor), F(facets), F(explain))
MUSTER_DESCRIBE(QuickJoinRequest, BASE(Query), F(attributes), F(leave_current), F(with_party), F(create))
MUSTER_DESCRIBE(TicketRequest, F(queue), F(build), F(attributes), F(latencies), F(with_party), F(ttl_secs))
MUSTER_DESCRIBE(TokenRequest, F(player_id), F(display_name), F(ttl_secs))
MUSTER_DESCRIBE(MatchResult, F(team_ranks), visit("void", it.voided))
MUSTER_DESCRIBE(Grant, BASE(Token), F(device_secret))
MUSTER_DESCRIBE(JoinReply, F(session), F(seat_token), F(created))
MUSTER_DESCRIBE(SeatsReply, F(session), F(players))
MUSTER_DESCRIBE(PresenceReply, F(items))
MUSTER_DESCRIBE(PlayerSessionsReply, F(sessions), F(ticket), F(expanded))
MUSTER_DESCRIBE(Roster, F(players))
MUSTER_DESCRIBE(Error, visit("error_code", it.name), F(desc), F(field), F(details), F(request_id))

#undef BASE
#undef F
#undef MUSTER_DESCRIBE

}  // namespace muster::detail
