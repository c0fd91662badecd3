// A dedicated server on loopback: it lists itself, admits players by seat token, and plays a round with each.
// Usage: dedicated_server URL KEY. Ctrl-C takes it off the list; `kill -9` leaves that to its lease.
#include <csignal>
#include <iostream>
#include <map>
#include <muster/muster.hpp>
#include <thread>

#include "udp.hpp"

namespace {

volatile std::sig_atomic_t interrupted = 0;

class Server {
 public:
  explicit Server(muster::Client& client) {
    muster::Settings settings;
    settings.name = "Example arena";
    settings.public_slots = 8;
    settings.address.emplace().port = udp_.listen("127.0.0.1");
    settings.attributes = {{"map", "Foundry"}};
    settings.instance = "example-arena";
    // Short, so that a crash shows quickly. The defaults ride out a long map load.
    settings.ttl_secs = 5;
    settings.grace_secs = 0;
    client.host(settings, [this](const auto& hosted) {
      if (!hosted) return stop(hosted.error());
      session_ = *hosted;
      session_->on_closed([this](const auto& closed) {
        if (!closed) stop(closed.error());
      });
      std::cout << "listed at " << session_->session().connect_string << std::endl;
    });
  }

  /// Gives the exit code, once there is one.
  std::optional<int> frame() {
    if (!session_) return exit_code_;
    while (const auto datagram = udp_.receive()) handle(*datagram);
    if (interrupted != 0) {
      std::exchange(session_, nullptr)->destroy([this](const auto& destroyed) {
        if (!destroyed) return stop(destroyed.error());
        std::cout << "destroyed" << std::endl;
        exit_code_ = 0;
      });
    }
    return exit_code_;
  }

 private:
  void handle(const Datagram& datagram) {
    if (datagram.word == "hello") return admit(datagram.peer, datagram.rest);
    const auto player = players_.find(datagram.peer);
    if (player == players_.end()) return;
    if (datagram.word == "ready") session_->start(announce(datagram.peer, "started"));
    if (datagram.word == "goal") session_->end(announce(datagram.peer, "ended"));
    if (datagram.word == "bye") {
      session_->unregister_player(player->second, /*hold_secs=*/0, announce(datagram.peer, "goodbye"));
      players_.erase(player);
    }
  }

  /// The token, and not the client's word, says who this is.
  void admit(const std::string& peer, const std::string& seat_token) {
    muster::Player player;
    player.seat_token = seat_token;
    session_->register_player(player, [this, peer](const muster::Result<muster::Seat>& seat) {
      if (!seat) return udp_.send({peer, "refused", seat.error().name});
      players_[peer] = seat->player_id;
      udp_.send({peer, "welcome", seat->display_name});
    });
  }

  muster::Callback<muster::Session> announce(const std::string& peer, const std::string& word) {
    return [this, peer, word](const muster::Result<muster::Session>& session) {
      udp_.send(session ? Datagram{peer, word, ""} : Datagram{peer, "refused", session.error().name});
    };
  }

  void stop(const muster::Error& error) {
    std::cerr << error.desc << std::endl;
    exit_code_ = 1;
  }

  Udp udp_;
  std::shared_ptr<muster::HostedSession> session_;
  /// Player ids, by peer.
  std::map<std::string, std::string> players_;
  std::optional<int> exit_code_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: dedicated_server URL KEY" << std::endl;
    return 2;
  }
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = 1; });

  muster::Client client({argv[1], muster::Key{argv[2]}}, muster::curl_transport());
  Server server(client);
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(16))) {
    client.tick();
    if (const auto exit_code = server.frame()) return *exit_code;
  }
}
