#include "muster/curl_transport.hpp"

#include <curl/curl.h>

#include <map>
#include <string>
#include <utility>

namespace muster {
namespace {

class CurlTransport final : public Transport {
 public:
  CurlTransport() {
    // Once for the process, and never undone: the game may use libcurl too.
    static const CURLcode ready = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (ready == CURLE_OK) multi_.reset(curl_multi_init());
  }

  ~CurlTransport() override {
    while (!transfers_.empty()) cancel(transfers_.begin()->first);
  }

  void send(const HttpRequest& request) override {
    Transfer& transfer = transfers_[request.id];
    transfer.response.id = request.id;
    if (multi_ && transfer.easy && configure(transfer, request)) {
      if (curl_multi_add_handle(multi_.get(), transfer.easy.get()) == CURLM_OK) return;
    }
    finish(transfer, CURLE_FAILED_INIT);
  }

  void cancel(std::uint64_t id) override {
    const auto transfer = transfers_.extract(id);
    if (transfer) curl_multi_remove_handle(multi_.get(), transfer.mapped().easy.get());
  }

  std::vector<HttpResponse> receive() override {
    int left = 0;
    curl_multi_perform(multi_.get(), &left);
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
      void* transfer = nullptr;
      curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
      if (message->msg == CURLMSG_DONE) finish(*static_cast<Transfer*>(transfer), message->data.result);
    }
    return std::exchange(finished_, {});
  }

 private:
  struct Transfer {
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
    HttpResponse response;
  };

  static bool configure(Transfer& transfer, const HttpRequest& request) {
    for (const auto& [name, value] : request.headers) {
      const std::string line = std::string(name).append(": ").append(value);
      transfer.headers.reset(curl_slist_append(transfer.headers.release(), line.c_str()));
    }
    CURL* easy = transfer.easy.get();
    curl_easy_setopt(easy, CURLOPT_PRIVATE, &transfer);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer.headers.get());
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout.count()));
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer.response);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, &transfer.response);
#if LIBCURL_VERSION_NUM >= 0x075700
    // Or abandoning a request would wait for its DNS lookup.
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    if (request.method != "GET") curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request.body.c_str());
    return curl_easy_setopt(easy, CURLOPT_URL, request.url.c_str()) == CURLE_OK;
  }

  static std::size_t take_body(char* data, std::size_t /*one*/, std::size_t size, void* response) {
    static_cast<HttpResponse*>(response)->body.append(data, size);
    return size;
  }

  static std::size_t take_header(char* data, std::size_t /*one*/, std::size_t size, void* response) {
    std::string line(data, size);
    line.erase(line.find_last_not_of(" \t\r\n") + 1);
    const auto colon = line.find(':');
    const auto value = line.find_first_not_of(" \t", colon + 1);
    if (colon != std::string::npos && value != std::string::npos) {
      static_cast<HttpResponse*>(response)->headers.emplace_back(line.substr(0, colon), line.substr(value));
    }
    return size;
  }

  void finish(Transfer& transfer, CURLcode outcome) {
    long status = 0;
    if (outcome == CURLE_OK) {
      curl_easy_getinfo(transfer.easy.get(), CURLINFO_RESPONSE_CODE, &status);
    } else {
      transfer.response.body = curl_easy_strerror(outcome);
    }
    transfer.response.status = static_cast<int>(status);
    finished_.push_back(std::move(transfer.response));
    cancel(finished_.back().id);
  }

  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{nullptr, curl_multi_cleanup};
  std::map<std::uint64_t, Transfer> transfers_;
  std::vector<HttpResponse> finished_;
};

}  // namespace

std::unique_ptr<Transport> curl_transport() { return std::make_unique<CurlTransport>(); }

}  // namespace muster
