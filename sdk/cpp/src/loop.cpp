#include "loop.hpp"

#include <algorithm>
#include <utility>

namespace muster::detail {

void Loop::at(Owner owner, Clock::time_point time, Task task) {
  if (transport_) timers_.emplace(time, Timer{std::move(owner), std::move(task)});
}

void Loop::send(Owner owner, HttpRequest request, std::function<void(const HttpResponse&)> done) {
  if (!transport_ || owner.expired()) return;
  cancel_orphans();
  request.id = ++last_id_;
  exchanges_.emplace(request.id, Exchange{std::move(owner), std::move(done)});
  transport_->send(request);
}

void Loop::tick() {
  if (!transport_) return;
  cancel_orphans();
  for (const HttpResponse& response : transport_->receive()) {
    const auto exchange = exchanges_.extract(response.id);
    if (exchange && !exchange.mapped().owner.expired()) exchange.mapped().done(response);
  }
  // What these tasks add is left for the next tick, so that a tick always ends.
  const auto now = Clock::now();
  for (auto left = timers_.size(); left > 0 && !timers_.empty() && timers_.begin()->first <= now; --left) {
    const auto timer = timers_.extract(timers_.begin());
    if (!timer.mapped().owner.expired()) timer.mapped().task();
  }
}

void Loop::close() {
  transport_.reset();
  // Moved out first: what a task holds may call back in here as it is destroyed.
  const auto timers = std::exchange(timers_, {});
  const auto exchanges = std::exchange(exchanges_, {});
}

void Loop::cancel_orphans() {
  decltype(exchanges_) orphans;
  for (auto next = exchanges_.begin(); next != exchanges_.end();) {
    const auto exchange = next++;
    if (!exchange->second.owner.expired()) continue;
    transport_->cancel(exchange->first);
    orphans.insert(exchanges_.extract(exchange));
  }
}

Duration Loop::backoff(int failures) {
  constexpr Duration first = std::chrono::milliseconds(500);
  constexpr Duration longest = std::chrono::seconds(30);
  return spread(std::min(first * (1 << std::clamp(failures - 1, 0, 16)), longest), 0.5, 1);
}

Duration Loop::spread(Duration duration, double low, double high) {
  return std::chrono::duration_cast<Duration>(duration * std::uniform_real_distribution(low, high)(random_));
}

}  // namespace muster::detail
