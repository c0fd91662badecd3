// A ticket: a heartbeat and a poll, until it stops waiting.
#include "handles.hpp"
#include "heartbeat.hpp"
#include "listeners.hpp"
#include "poll.hpp"

namespace muster::detail {
namespace {

class FollowedTicket final : public QueuedTicket {
 public:
  FollowedTicket(SharedConnection connection, std::string id, int lease_secs)
      : connection_(std::move(connection)),
        id_(std::move(id)),
        path_("/v1/tickets/" + escaped(id_)),
        result_(*connection_),
        heartbeat_(*connection_, {[lease_secs] { return lease_secs; },
                                  [this](const Owner& owner, Callback<Done> done) {
                                    connection_->fetch(owner, heartbeat_call("/v1/players/me"), std::move(done));
                                  },
                                  [this](const Error& error) { finish(error); }}),
        poll_(*connection_, {},
              {[this](const std::string& body) { return take(body); },
               {},
               [this](const Error& error) {
                 if (is_refusal(error)) finish(error);
               }}) {
    poll_.aim(path_);
    poll_.listen(true);
  }

  const std::string& id() const override { return id_; }
  void on_result(Callback<Ticket> done) override { result_.then(std::move(done)); }

  void cancel(Callback<Ticket> done) override {
    Connection* connection = connection_.get();
    const auto deliver = [connection, done](const Result<Ticket>& ticket) { connection->deliver(done, ticket); };
    connection->fetch<Ticket>(connection->lifetime(), write_call("DELETE", path_),
                              [connection, deliver, path = path_](const Result<Ticket>& ticket) {
                                if (ticket || ticket.error().code != ErrorCode::invalid_state) return deliver(ticket);
                                connection->fetch<Ticket>(connection->lifetime(), {"GET", path}, deliver);
                              });
  }

 private:
  bool take(const std::string& body) {
    const auto ticket = decode<Ticket>(body);
    if (ticket && ticket->status != TicketStatus::waiting) finish(*ticket);
    return ticket.has_value();
  }

  void finish(const Result<Ticket>& result) {
    heartbeat_.stop();
    poll_.listen(false);
    result_.settle(result);
  }

  SharedConnection connection_;
  std::string id_;
  std::string path_;
  Outcome<Ticket> result_;
  Heartbeat heartbeat_;
  Poll poll_;
};

}  // namespace

std::shared_ptr<QueuedTicket> make_queued_ticket(SharedConnection connection, std::string id, int lease_secs) {
  return std::make_shared<FollowedTicket>(std::move(connection), std::move(id), lease_secs);
}

}  // namespace muster::detail
