// What a host and a member share: a lease to renew, and a session to follow.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "handles.hpp"
#include "heartbeat.hpp"
#include "listeners.hpp"
#include "poll.hpp"

namespace muster::detail {

/// One write's turn. The next write starts when the last copy of this is gone.
using Turn = std::shared_ptr<void>;

/// `Interface` is `JoinedSession` or `HostedSession`.
template <class Interface>
class Live : public Interface, public std::enable_shared_from_this<Live<Interface>> {
 public:
  Live(SharedConnection connection, Session session)
      : connection_(std::move(connection)),
        session_(std::move(session)),
        closed_(*connection_),
        heartbeat_(*connection_, {[this] { return lease_secs(session_); },
                                  [this](const Owner& owner, const Callback<Done>& done) { renew(owner, done); },
                                  [this](const Error& error) { finish(error); }}),
        poll_(*connection_, {},
              {[this](const std::string& body) { return take(body); },
               {},
               [this](const Error& error) { check_on(error); }}),
        listeners_(connection_->loop(), [this] { watch(); }) {
    poll_.aim(path());
  }

  const Session& session() const override { return session_; }

  Subscription subscribe(std::function<void(const Session&)> listener) final {
    Subscription subscription = listeners_.add(std::move(listener));
    watch();
    return subscription;
  }

  void on_closed(Callback<Done> done) override { closed_.then(std::move(done)); }

  void update_player(const std::string& player_id, const SeatChanges& changes, Callback<Session> done) override {
    in_turn([this, player_id, changes, done](const Turn& turn) {
      change(turn, "PATCH", "/players/" + escaped(player_id), encode(changes), to_game(done));
    });
  }

  void leave(Callback<Done> done) override { close_with("POST", "/leave", done); }
  void close() override { finish(Done{}); }

 protected:
  Connection& connection() { return *connection_; }
  [[nodiscard]] bool open() const { return !closed_.known(); }

  virtual void renew(const Owner& owner, const Callback<Done>& done) {
    connection_->fetch(owner, heartbeat_call(path()), done);
  }

  /// Writes go one at a time, so that a retry can't overtake the write after it.
  void in_turn(std::function<void(const Turn&)> write) {
    auto place = std::make_shared<Place>(this->shared_from_this());
    const auto last = std::exchange(last_place_, place).lock();
    if (!last) return write(place);
    last->next = [place, write = std::move(write)] { write(place); };
  }

  template <class T>
  void send(const Turn& turn, const Call& call, Callback<T> done) {
    connection_->fetch<T>(connection_->lifetime(), call, [this, turn, done](const Result<T>& reply) {
      if (!reply) check_on(reply.error());
      done(reply);
    });
  }

  void change(const Turn& turn, const char* method, const std::string& suffix, std::string body,
              const Callback<Session>& done) {
    send<Session>(turn, write_call(method, path() + suffix, std::move(body)),
                  [this, done](const Result<Session>& reply) {
                    if (reply) accept(*reply);
                    done(reply);
                  });
  }

  template <class T>
  Callback<T> to_game(const Callback<T>& done) {
    return [this, done](const Result<T>& result) { connection_->deliver(done, result); };
  }

  void close_with(const char* method, const char* suffix, const Callback<Done>& done) {
    finish(Done{});
    in_turn([this, method, suffix, done](const Turn& turn) {
      send<Done>(turn, write_call(method, path() + suffix), [this, done](const Result<Done>& reply) {
        const bool gone = reply.error().code == ErrorCode::session_not_found;
        connection_->deliver(done, gone ? Done{} : reply);
      });
    });
  }

  /// Takes a copy from a reply or a poll, which may arrive in either order.
  void accept(const Session& session) {
    // Versions start over when the database is restored; times don't.
    const bool newer = session.version > session_.version || session.updated_at > session_.updated_at;
    if (session.id == session_.id && newer) replace(session);
  }

  virtual void replace(const Session& session) {
    const Session old = std::exchange(session_, session);
    if (session.id != old.id) poll_.aim(path());
    // Only members are shown the players: if they all go, a heartbeat will tell whether the seat has too.
    const bool emptied = session.players.empty() && !old.players.empty();
    if (lease_secs(session) < lease_secs(old) || emptied) heartbeat_.hurry();
    listeners_.notify(session);
  }

  void finish(const Result<Done>& why) {
    closed_.settle(why);
    heartbeat_.stop();
    watch();
  }

  [[nodiscard]] std::string path() const { return session_path(session_.id); }

 private:
  /// A write's place in line. Only the loop holds the line, so closing the client frees it all.
  struct Place {
    explicit Place(std::shared_ptr<Live> of) : session(std::move(of)) {}
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place() {
      if (next) session->connection_->loop().post(session->connection_->lifetime(), std::move(next));
    }

    std::shared_ptr<Live> session;
    Task next;
  };

  /// The shorter lease, since a member may become the host.
  static int lease_secs(const Session& session) { return std::min(session.ttl_secs, session.seat_ttl_secs); }

  bool take(const std::string& body) {
    const auto session = decode<Session>(body);
    if (session) accept(*session);
    return session.has_value();
  }

  /// Only the heartbeat decides that a session or a seat is lost.
  void check_on(const Error& error) {
    if (error.code == ErrorCode::session_not_found) heartbeat_.hurry();
  }

  void watch() { poll_.listen(open() && listeners_.any()); }

  SharedConnection connection_;
  Session session_;
  Outcome<Done> closed_;
  Heartbeat heartbeat_;
  Poll poll_;
  Listeners<const Session&> listeners_;
  std::weak_ptr<Place> last_place_;
};

}  // namespace muster::detail
