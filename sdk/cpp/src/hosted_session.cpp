// A host's side of a session: the roster, its repair, and creating the session again.
#include "live_session.hpp"

namespace muster::detail {
namespace {

/// A session that somebody destroyed or replaced is meant to be gone.
bool was_lost(const Error& error) {
  const auto reason = error.details.find("reason");
  return error.code == ErrorCode::session_not_found && (reason == error.details.end() || reason->second == "expired");
}

class Hosted final : public Live<HostedSession> {
 public:
  Hosted(SharedConnection connection, const Session& session, std::optional<Settings> settings)
      : Live(std::move(connection), session), settings_(std::move(settings)), following_(subscribe({})) {
    for (const Seat& seat : session.players) remember(seat);
  }

  void update(const Settings& changes, Callback<Session> done) override {
    in_turn([this, body = encode(changes), done](const Turn& turn) {
      change(turn, "PATCH", "", body, [this, body, done](const Result<Session>& reply) {
        if (reply && settings_) settings_ = decode<Settings>(overlay(encode(*settings_), body));
        connection().deliver(done, reply);
      });
    });
  }

  void start(Callback<Session> done) override {
    in_turn([this, done](const Turn& turn) { advance(turn, {"/start", ""}, to_game(done)); });
  }

  void end(Callback<Session> done) override {
    in_turn([this, done](const Turn& turn) {
      catch_up(turn, [this, turn, done](const Result<Session>& caught_up) {
        caught_up ? advance(turn, {"/end", ""}, to_game(done)) : connection().deliver(done, caught_up);
      });
    });
  }

  void standby(const std::string& pool, Callback<Session> done) override {
    in_turn([this, pool, done](const Turn& turn) { advance(turn, {"/standby", object("pool", pool)}, to_game(done)); });
  }

  void register_player(const Player& player, Callback<Seat> done) override {
    in_turn([this, player, done](const Turn& turn) { add(turn, player, to_game(done)); });
  }

  void unregister_player(const std::string& player_id, int hold_secs, Callback<Session> done) override {
    const std::string query = hold_secs > 0 ? "?hold_secs=" + std::to_string(hold_secs) : "";
    remove(player_id, "DELETE", "/players/" + escaped(player_id) + query, "", done);
  }

  void kick(const std::string& player_id, const KickOptions& options, Callback<Session> done) override {
    remove(player_id, "POST", "/kick", overlay(encode(options), object("player_id", player_id)), done);
  }

  void destroy(Callback<Done> done) override { close_with("DELETE", "", done); }

 private:
  /// A call that moves the session through its lifecycle.
  struct Step {
    std::string suffix;
    std::string body;
  };

  void renew(const Owner& owner, const Callback<Done>& done) override {
    const Callback<Done> then_repair = [this, owner, done](const Result<Done>& renewed) {
      if (owner.expired()) return;
      if (renewed && (drifted_ || owed_) && !repairing_.lock()) in_turn([this](const Turn& turn) { repair(turn); });
      done(renewed);
    };
    Live::renew(owner, [this, then_repair](const Result<Done>& renewed) {
      if (renewed || !settings_ || !was_lost(renewed.error())) return then_repair(renewed);
      in_turn([this, then_repair](const Turn& turn) { create_again(turn, then_repair); });
    });
  }

  void replace(const Session& session) override {
    const bool deposed = session.host.id != this->session().host.id;
    Live::replace(session);
    if (deposed) finish(error(ErrorCode::forbidden, 403, session.host.id + " is now the host"));
    if (drifted_) return;
    // Putting back a player who left, moved or was kicked would undo what somebody meant.
    const auto before = std::exchange(roster_, {});
    for (const Seat& seat : session.players) {
      if (before.count(seat.player_id) > 0) remember(seat);
    }
  }

  void remember(const Seat& seat) {
    if (seat.status != SeatStatus::registered) return;
    Player& player = roster_[seat.player_id] = {{}, seat.player_id, {}, seat.team, seat.attributes};
    if (!seat.display_name.empty()) player.display_name = seat.display_name;
  }

  void advance(const Turn& turn, const Step& step, const Callback<Session>& done) {
    change(turn, "POST", step.suffix, step.body, [this, done](const Result<Session>& reply) {
      if (reply) owed_.reset();
      done(reply);
    });
  }

  void catch_up(const Turn& turn, const Callback<Session>& done) {
    owed_ ? advance(turn, *owed_, done) : done(session());
  }

  void add(const Turn& turn, const Player& player, const Callback<Seat>& done) {
    const Call call = write_call("POST", path() + "/players", encode(player));
    send<SeatsReply>(turn, call, [this, player, done](const Result<SeatsReply>& reply) {
      if (reply && !reply->players.empty()) {
        remember(reply->players.front());
        accept(reply->session);
        return done(reply->players.front());
      }
      const Error failure = reply ? decode_error(200, "") : reply.error();
      if (!is_refusal(failure)) {
        drifted_ = true;
        if (player.player_id) roster_[*player.player_id] = player;
      }
      done(failure);
    });
  }

  void remove(const std::string& player_id, const char* method, const std::string& suffix, const std::string& body,
              const Callback<Session>& done) {
    in_turn([this, player_id, method, suffix, body, done](const Turn& turn) {
      roster_.erase(player_id);
      change(turn, method, suffix, body, [this, done](const Result<Session>& reply) {
        if (!reply && !is_refusal(reply.error())) drifted_ = true;
        connection().deliver(done, reply);
      });
    });
  }

  void create_again(const Turn& turn, const Callback<Done>& done) {
    if (!open()) return;
    Settings settings = *settings_;
    settings.attributes = session().attributes;
    settings.private_attributes = session().private_attributes;
    settings.leave_current = settings.with_party = std::nullopt;
    // The key outlives this call, or a reply that is lost would leave a second session behind.
    Call call{"POST", "/v1/sessions", encode(settings), create_key_};
    call.once = true;
    send<Session>(turn, call, [this, done](const Result<Session>& created) {
      if (!created) return done(created.error());
      create_key_ = new_idempotency_key();
      drifted_ = true;
      if (session().state == SessionState::in_progress) owed_ = Step{"/start", ""};
      if (session().standby) owed_ = Step{"/standby", object("pool", session().pool)};
      replace(*created);
      done(Done{});
    });
  }

  // A repair that fails is no reason to stop hosting: it is reported, and the next heartbeat starts another.
  void repair(const Turn& turn) {
    if (!open()) return;
    repairing_ = turn;
    catch_up(turn, [this, turn](const Result<Session>& caught_up) {
      if (!caught_up) return connection().report(caught_up.error());
      if (!drifted_) return;
      Roster roster;
      for (const auto& entry : roster_) roster.players.push_back(entry.second);
      const Call call = write_call("PUT", path() + "/players", encode(roster));
      send<SeatsReply>(turn, call, [this, turn, roster](const Result<SeatsReply>& reply) {
        drifted_ = !reply;
        if (reply) return accept(reply->session);
        connection().report(reply.error());
        if (is_refusal(reply.error()) && reply.error().code != ErrorCode::session_not_found)
          drop_refused(turn, roster.players);
      });
    });
  }

  /// A roster is taken whole or not at all, so one banned player would block every repair.
  void drop_refused(const Turn& turn, std::vector<Player> players) {
    if (players.empty()) return;
    const Player player = std::move(players.back());
    players.pop_back();
    add(turn, player, [this, turn, player, players](const Result<Seat>& seat) {
      if (!seat && !is_refusal(seat.error())) return;
      if (!seat) roster_.erase(*player.player_id);
      drop_refused(turn, players);
    });
  }

  std::optional<Settings> settings_;
  /// The players whom the game has registered, by id.
  std::map<std::string, Player> roster_;
  /// Whether the server may have missed a change to the roster.
  bool drifted_ = false;
  std::weak_ptr<void> repairing_;
  /// What brings a session that was created again back to where the lost one was.
  std::optional<Step> owed_;
  std::string create_key_ = new_idempotency_key();
  /// A host always follows its session, to learn of players who leave or are kicked.
  Subscription following_;
};

}  // namespace

std::shared_ptr<HostedSession> make_hosted_session(SharedConnection connection, const Session& session,
                                                   std::optional<Settings> settings) {
  return std::make_shared<Hosted>(std::move(connection), session, std::move(settings));
}

}  // namespace muster::detail
