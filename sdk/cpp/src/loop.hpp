// The event loop that `tick()` turns: timers, and HTTP exchanges in flight.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <random>

#include "muster/transport.hpp"

namespace muster::detail {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using Task = std::function<void()>;

/// Work is done for an owner, and is dropped when the owner is gone. That makes it safe to capture `this`.
using Owner = std::weak_ptr<void>;

/// An owner for work that can be called off.
class Scope {
 public:
  operator Owner() const { return token_; }
  /// Drops the work so far.
  void cancel() { token_ = std::make_shared<char>(); }

 private:
  std::shared_ptr<void> token_ = std::make_shared<char>();
};

class Loop {
 public:
  explicit Loop(std::unique_ptr<Transport> transport) : transport_(std::move(transport)) {}

  void at(Owner owner, Clock::time_point time, Task task);
  void after(Owner owner, Duration delay, Task task) { at(std::move(owner), Clock::now() + delay, std::move(task)); }
  /// Runs `task` from the top of `tick()`. The game's callbacks all go this way, so they may do anything.
  void post(Owner owner, Task task) { after(std::move(owner), {}, std::move(task)); }
  void send(Owner owner, HttpRequest request, std::function<void(const HttpResponse&)> done);

  void tick();
  /// Drops all work, now and from now on.
  void close();

  /// Doubles with each failure in a row, and is spread so that clients which failed together don't return together.
  Duration backoff(int failures);
  /// `duration`, give or take a tenth.
  Duration about(Duration duration) { return spread(duration, 0.9, 1.1); }

 private:
  struct Timer {
    Owner owner;
    Task task;
  };
  struct Exchange {
    Owner owner;
    std::function<void(const HttpResponse&)> done;
  };

  void cancel_orphans();
  Duration spread(Duration duration, double low, double high);

  std::unique_ptr<Transport> transport_;
  std::multimap<Clock::time_point, Timer> timers_;
  std::map<std::uint64_t, Exchange> exchanges_;
  std::uint64_t last_id_ = 0;
  std::minstd_rand random_{std::random_device{}()};
};

}  // namespace muster::detail
