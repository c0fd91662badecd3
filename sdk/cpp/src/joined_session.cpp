// A member's side of a session.
#include "live_session.hpp"

namespace muster::detail {
namespace {

bool has_seat(const PlayerSessionsReply& list, const std::string& id) {
  const auto names_it = [&](const auto& ids) { return std::find(ids.begin(), ids.end(), id) != ids.end(); };
  return std::any_of(list.sessions.begin(), list.sessions.end(), [&](const auto& type) {
    return names_it(type.second.session_ids) || names_it(type.second.reserved_sessions);
  });
}

class Joined final : public Live<JoinedSession> {
 public:
  Joined(SharedConnection connection, const JoinReply& reply)
      : Live(std::move(connection), reply.session),
        seat_token_(reply.seat_token),
        connect_string_(reply.session.connect_string),
        created_(reply.created) {}

  const std::string& seat_token() const override { return seat_token_; }
  bool created() const override { return created_; }
  const std::string& connect_string() const override { return connect_string_; }

 private:
  // A player whose seat is held, as for a map change, is not a member but has lost nothing.
  void renew(const Owner& owner, const Callback<Done>& done) override {
    Live::renew(owner, [this, owner, done](const Result<Done>& renewed) {
      if (renewed.error().code != ErrorCode::not_a_member) return done(renewed);
      connection().fetch<PlayerSessionsReply>(owner, {"GET", "/v1/players/me/sessions"},
                                              [this, renewed, done](const auto& list) {
                                                if (!list) return done(list.error());
                                                done(has_seat(*list, session().id) ? Done{} : renewed);
                                              });
    });
  }

  void replace(const Session& session) override {
    // The listing that such a player is shown may hide the address that they are to come back to.
    if (!session.players.empty()) connect_string_ = session.connect_string;
    Live::replace(session);
  }

  std::string seat_token_;
  std::string connect_string_;
  bool created_;
};

}  // namespace

std::shared_ptr<JoinedSession> make_joined_session(SharedConnection connection, const JoinReply& reply) {
  return std::make_shared<Joined>(std::move(connection), reply);
}

}  // namespace muster::detail
