// A player who finds the example server, takes a seat, connects over UDP and plays a round.
// Usage: game_client URL [--stay]. With --stay, they then wait until their list shows that the server has gone.
#include <iostream>
#include <muster/muster.hpp>
#include <thread>

#include "udp.hpp"

namespace {

class Game {
 public:
  Game(muster::Client& client, bool stay) : client_(client), stay_(stay) {
    muster::SearchRequest search;
    search.filter = muster::attribute("map").eq("Foundry") && muster::field("has_password").eq(false);
    client_.search(search, [this](const muster::Result<muster::SearchReply>& page) {
      if (!page) return quit(1, page.error().desc);
      if (page->items.empty()) return quit(1, "no server is listed: start dedicated_server");
      join(page->items.front());
    });
  }

  /// Gives the exit code, once there is one.
  std::optional<int> frame() {
    while (const auto datagram = udp_.receive()) handle(*datagram);
    return exit_code_;
  }

 private:
  void join(const muster::Session& listing) {
    std::cout << "found " << listing.name << std::endl;
    client_.join(listing.id, {}, [this](const auto& joined) {
      if (!joined) return quit(1, joined.error().desc);
      seat_ = *joined;
      say("hello", seat_->seat_token());
    });
  }

  void handle(const Datagram& datagram) {
    if (!seat_ || datagram.peer != seat_->connect_string()) return;
    std::cout << datagram.word << (datagram.rest.empty() ? "" : " ") << datagram.rest << std::endl;
    if (datagram.word == "welcome") say("ready");
    if (datagram.word == "started") say("goal");
    if (datagram.word == "ended") stay_ ? watch_list() : say("bye");
    if (datagram.word == "refused") quit(1, "the server turned us away");
    if (datagram.word == "goodbye") {
      seat_->leave([this](const auto& left) { left ? quit(0, "left") : quit(1, left.error().desc); });
    }
  }

  void watch_list() {
    list_ = client_.player_sessions();
    subscription_ = list_->subscribe([this](bool changed) {
      if (!changed) return;
      if (list_->sessions().count("game") == 0) return quit(0, "the server has gone");
      std::cout << "staying" << std::endl;
    });
  }

  void say(const std::string& word, const std::string& rest = "") { udp_.send({seat_->connect_string(), word, rest}); }

  void quit(int exit_code, const std::string& why) {
    std::cout << why << std::endl;
    exit_code_ = exit_code;
  }

  muster::Client& client_;
  bool stay_;
  Udp udp_;
  std::shared_ptr<muster::JoinedSession> seat_;
  std::shared_ptr<muster::PlayerSessions> list_;
  muster::Subscription subscription_;
  std::optional<int> exit_code_;
};

}  // namespace

int main(int argc, char** argv) {
  const bool stay = argc == 3 && std::string(argv[2]) == "--stay";
  if (argc != 2 && !stay) {
    std::cerr << "usage: game_client URL [--stay]" << std::endl;
    return 2;
  }

  muster::Client client({argv[1], muster::Guest{"", "Visitor"}}, muster::curl_transport());
  Game game(client, stay);
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(16))) {
    client.tick();
    if (const auto exit_code = game.frame()) return *exit_code;
  }
}
