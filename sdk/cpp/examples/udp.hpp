// Just enough non-blocking UDP over IPv4 for the examples, whose messages are a word and the rest.
#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

struct Datagram {
  /// As `203.0.113.7:7777`, like a connect string.
  std::string peer;
  std::string word;
  std::string rest;
};

class Udp {
 public:
  Udp() = default;
  Udp(const Udp&) = delete;
  Udp& operator=(const Udp&) = delete;
  ~Udp() { close(socket_); }

  /// Listens on a free port of this address, and gives the port.
  [[nodiscard]] std::optional<int> listen(const std::string& ip) const {
    sockaddr_in address = parse(ip + ":0");
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0) return std::nullopt;
    return ntohs(address.sin_port);
  }

  void send(const Datagram& datagram) const {
    const sockaddr_in address = parse(datagram.peer);
    const std::string text = datagram.word + " " + datagram.rest;
    sendto(socket_, text.data(), text.size(), 0, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  }

  [[nodiscard]] std::optional<Datagram> receive() const {
    std::array<char, 1200> buffer{};
    sockaddr_in from{};
    socklen_t size = sizeof from;
    auto* generic = reinterpret_cast<sockaddr*>(&from);
    if (recvfrom(socket_, buffer.data(), buffer.size() - 1, MSG_DONTWAIT, generic, &size) < 0) return std::nullopt;
    const std::string text = buffer.data();
    const auto space = text.find(' ');
    return Datagram{inet_ntoa(from.sin_addr) + (":" + std::to_string(ntohs(from.sin_port))), text.substr(0, space),
                    text.substr(space + 1)};
  }

 private:
  static sockaddr_in parse(const std::string& peer) {
    const auto colon = peer.rfind(':');
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(static_cast<std::uint16_t>(std::strtoul(peer.substr(colon + 1).c_str(), nullptr, 10)));
    inet_pton(AF_INET, peer.substr(0, colon).c_str(), &address.sin_addr);
    return address;
  }

  int socket_ = socket(AF_INET, SOCK_DGRAM, 0);
};
