// A player's list: a poll, and the last reply to it.
#include "handles.hpp"
#include "listeners.hpp"
#include "poll.hpp"

namespace muster::detail {
namespace {

class PolledList final : public PlayerSessions {
 public:
  PolledList(SharedConnection connection, std::string player_id, const PlayerSessionsOptions& options)
      : connection_(std::move(connection)),
        player_id_(std::move(player_id)),
        poll_(*connection_, options,
              {[this](const std::string& body) { return take(body); },
               [this](bool changed) { listeners_.notify(changed); }}),
        listeners_(connection_->loop(), [this] { poll_.listen(listeners_.any()); }) {
    poll_.aim("/v1/players/" + escaped(player_id_) + "/sessions");
  }

  std::string player_id() const override {
    const std::string& own = connection_->identity().player_id;
    return player_id_ == "me" && !own.empty() ? own : player_id_;
  }

  const std::map<std::string, SessionsOfType>& sessions() const override { return cache_.sessions; }
  const std::optional<WaitingTicket>& ticket() const override { return cache_.ticket; }
  const std::map<std::string, Session>& expanded() const override { return cache_.expanded; }
  const std::string& etag() const override { return poll_.etag(); }
  std::optional<std::chrono::system_clock::time_point> last_updated() const override { return poll_.last_updated(); }
  bool initialized() const override { return initialized_; }

  Subscription subscribe(std::function<void(bool)> listener) override {
    poll_.listen(true);
    return listeners_.add(std::move(listener));
  }

  void request_update(bool force, Callback<Done> done) override { poll_.request_update(force, std::move(done)); }
  void mark_updated() override { poll_.mark_updated(); }
  void mark_dirty() override { poll_.mark_dirty(); }

 private:
  bool take(const std::string& body) {
    auto reply = decode<PlayerSessionsReply>(body);
    if (!reply) return false;
    cache_ = std::move(*reply);
    initialized_ = true;
    return true;
  }

  SharedConnection connection_;
  std::string player_id_;
  PlayerSessionsReply cache_;
  bool initialized_ = false;
  Poll poll_;
  Listeners<bool> listeners_;
};

}  // namespace

std::shared_ptr<PlayerSessions> make_player_sessions(SharedConnection connection, std::string player_id,
                                                     const PlayerSessionsOptions& options) {
  return std::make_shared<PolledList>(std::move(connection), std::move(player_id), options);
}

}  // namespace muster::detail
