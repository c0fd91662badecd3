// A matchmaking ticket, kept alive and followed for as long as you hold the pointer.
#pragma once

#include <string>

#include "muster/replies.hpp"
#include "muster/result.hpp"

namespace muster {

class QueuedTicket {
 public:
  QueuedTicket() = default;
  QueuedTicket(const QueuedTicket&) = delete;
  QueuedTicket& operator=(const QueuedTicket&) = delete;
  virtual ~QueuedTicket() = default;

  [[nodiscard]] virtual const std::string& id() const = 0;
  /// Gives the ticket once it stops waiting. If it is `matched`, join its `session_id`.
  virtual void on_result(Callback<Ticket> done) = 0;
  /// Gives the ticket as it ended: `cancelled`, or `matched` if the match came first.
  virtual void cancel(Callback<Ticket> done) = 0;
};

}  // namespace muster
