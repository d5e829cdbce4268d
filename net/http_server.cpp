#include "net/http_server.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "core/clock.h"
#include "core/log.h"
#include "net/http_conversation.h"

namespace edge::net {

HttpResponse HttpResponse::text(int status, std::string_view line) {
  return {.status = status,
          .headers = {{"Content-Type", "text/plain; charset=utf-8"},
                      {"X-Content-Type-Options", "nosniff"}},
          .body = fmt::format("{}\n", line)};
}

std::string serverSentEvent(std::string_view name, std::string_view data) {
  std::string event;
  if (!name.empty()) event = fmt::format("event: {}\n", name.substr(0, name.find_first_of("\r\n")));
  while (true) {
    const std::size_t end = data.find_first_of("\r\n");
    event += fmt::format("data: {}\n", data.substr(0, end));
    if (end == std::string_view::npos) return event + '\n';
    data.remove_prefix(end + (data.substr(end, 2) == "\r\n" ? 2 : 1));
  }
}

class HttpServer::Acceptor {
 public:
  Acceptor(HttpServerOptions options, Handler handler)
      : options_(std::move(options)),
        handler_(std::move(handler)),
        listener_(options_.address),
        port_(listener_.port()),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  std::uint16_t port() const { return port_; }

 private:
  struct Client {
    Client(const HttpServerOptions& options, const Handler& handler)
        : conversation(options, handler) {}

    HttpConversation conversation;
    std::atomic<bool> finished{false};
    std::jthread thread;
  };

  void run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        acceptOne(stop);
      } catch (const std::exception& error) {
        // Out of files or threads, most likely, which may pass.
        log::warning("cannot take a client on port {}: {}", port_, error.what());
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, stop, 1s, [] { return false; });
      }
    }
    for (const auto& client : clients_) client->thread.request_stop();
    clients_.clear();
  }

  void acceptOne(const std::stop_token& stop) {
    auto client = std::make_unique<Client>(options_, handler_);
    if (!listener_.accept(client->conversation.connection(), kNever, stop)) return;
    std::erase_if(clients_, [](const auto& other) { return other->finished.load(); });
    if (clients_.size() >= options_.most_connections && !retireLongestIdle()) {
      return client->conversation.turnAway();
    }
    client->thread = std::jthread([&started = *client](std::stop_token client_stop) {
      started.conversation.run(std::move(client_stop));
      started.finished = true;
    });
    clients_.push_back(std::move(client));
  }

  bool retireLongestIdle() {
    const auto oldest = std::ranges::min_element(
        clients_, {}, [](const auto& client) { return client->conversation.idleSince(); });
    if (oldest == clients_.end() || !(*oldest)->conversation.retireIfIdle()) return false;
    clients_.erase(oldest);
    return true;
  }

  HttpServerOptions options_;
  Handler handler_;
  TcpListener listener_;
  std::uint16_t port_;
  std::list<std::unique_ptr<Client>> clients_;
  std::jthread thread_;
};

HttpServer::HttpServer(HttpServerOptions options, Handler handler) {
  if (options.tls) options.tls->checkFiles();
  try {
    acceptor_ = std::make_unique<Acceptor>(std::move(options), std::move(handler));
  } catch (const TcpError& error) {
    throw HttpError(error.what());
  }
}

HttpServer::~HttpServer() = default;

std::uint16_t HttpServer::port() const { return acceptor_->port(); }

}  // namespace edge::net
