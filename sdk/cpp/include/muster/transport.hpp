// The SDK's only way to the network. Implement it to use an engine's or a console's HTTP stack.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace muster {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::uint64_t id = 0;
  std::string method;
  std::string url;
  Headers headers;
  std::string body;
  /// For the whole exchange. A held poll is silent for most of it.
  std::chrono::milliseconds timeout{};
};

struct HttpResponse {
  /// The request's.
  std::uint64_t id = 0;
  /// 0 if no reply came, and `body` then says why.
  int status = 0;
  Headers headers;
  std::string body;
};

/// Called only on the client's thread. No method may block.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual void send(const HttpRequest& request) = 0;
  /// Abandons a request. A response that still comes is ignored.
  virtual void cancel(std::uint64_t id) = 0;
  /// Gives the responses that have arrived since the last call: in the end, one for each request.
  virtual std::vector<HttpResponse> receive() = 0;
};

}  // namespace muster
