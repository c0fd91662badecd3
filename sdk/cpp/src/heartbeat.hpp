// Renews a lease until it is stopped or refused.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "connection.hpp"

namespace muster::detail {

class Heartbeat {
 public:
  struct Lease {
    std::function<int()> secs;
    /// Calls back once, unless the owner is gone by then.
    std::function<void(const Owner&, Callback<Done>)> renew;
    std::function<void(const Error&)> refused;
  };

  Heartbeat(Connection& connection, Lease lease) : connection_(connection), lease_(std::move(lease)) {
    beat_in(interval());
  }

  /// Beats now, unless it is backing off.
  void hurry() {
    if (waiting_ && failures_ == 0) beat_in({});
  }

  void stop() {
    waiting_ = false;
    work_.cancel();
  }

 private:
  /// A third of the lease, so that one beat can be lost with time to spare.
  Duration interval() {
    return connection_.loop().about(Duration(std::chrono::seconds(std::max(lease_.secs(), 1))) / 3);
  }

  void beat_in(Duration delay) {
    work_.cancel();
    waiting_ = true;
    connection_.loop().after(work_, delay, [this] {
      waiting_ = false;
      lease_.renew(work_, [this](const Result<Done>& renewed) { renewed ? succeed() : fail(renewed.error()); });
    });
  }

  void succeed() {
    failures_ = 0;
    beat_in(interval());
  }

  void fail(const Error& error) {
    if (is_refusal(error)) return lease_.refused(error);
    connection_.report(error);
    const Duration retry_after = std::chrono::seconds(error.retry_after_secs);
    beat_in(std::max(retry_after, std::min(connection_.loop().backoff(++failures_), interval())));
  }

  Connection& connection_;
  Lease lease_;
  Scope work_;
  bool waiting_ = false;
  int failures_ = 0;
};

}  // namespace muster::detail
