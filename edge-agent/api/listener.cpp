#include "edge-agent/api/listener.h"

#include <unistd.h>

#include <utility>

#include "core/log.h"
#include "edge-agent/api/router.h"
#include "transport/command.h"

namespace edge::api {
namespace {

constexpr Duration kListenRetry = 1s;
/// On a busy board, viewers and drafts get the time that reads leave.
constexpr int kServerNiceness = 5;

net::HttpServerOptions serverOptions(const HttpSettings& settings, const Router& router,
                                     Counter& malformed) {
  return {.address = settings.listen,
          .tls = settings.tls,
          .most_body_bytes = transport::Command::kLargestPayload,
          .screen = [&router](const net::HttpRequest& request) { return router.screen(request); },
          .on_refusal =
              [&malformed](const net::HttpRequest& request, int /*status*/, std::string_view why) {
                malformed.add();
                log::debug("http: a request from {} is refused: {}", request.peer.host, why);
              }};
}

}  // namespace

Listener::Listener(std::vector<Route> routes, Counters& counters)
    : routes_(std::move(routes)),
      counters_(counters),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Listener::switchTo(std::optional<HttpSettings> settings) {
  const std::lock_guard lock(mutex_);
  wanted_ = std::move(settings);
  switched_ = true;
  bell_.notify_one();
}

void Listener::run(const std::stop_token& stop) {
  // On Linux this is for the calling thread, and for those that it starts.
  if (::nice(kServerNiceness) == -1) log::debug("http: its priority may be unchanged");
  std::unique_lock lock(mutex_);
  while (bell_.wait(lock, stop, [this] { return switched_; }) && !stop.stop_requested()) {
    switched_ = false;
    const std::optional<HttpSettings> settings = wanted_;
    lock.unlock();
    if (settings) {
      serveUntilSwitched(*settings, stop);
    } else {
      log::info("http: no longer serving");
    }
    lock.lock();
  }
}

void Listener::serveUntilSwitched(const HttpSettings& settings, const std::stop_token& stop) {
  const Router router(settings, routes_, counters_);
  const auto is_switched = [this] { return switched_; };
  std::optional<net::HttpServer> server;
  for (std::string last_cause; !server;) {
    try {
      settings.checkFiles();
      server.emplace(serverOptions(settings, router, counters_["http.malformed"]),
                     [&router](const net::HttpRequest& request) { return router.answer(request); });
    } catch (const std::exception& error) {
      counters_["http.listen_failures"].add();
      if (std::exchange(last_cause, error.what()) != error.what()) {
        log::error("http: cannot serve on {}: {}; the agent goes on, and keeps trying",
                   settings.listen.text(), last_cause);
      }
      std::unique_lock lock(mutex_);
      if (bell_.wait_for(lock, stop, kListenRetry, is_switched) || stop.stop_requested()) return;
    }
  }
  log::info("serving {}://{}/", settings.tls ? "https" : "http",
            net::TcpAddress{settings.listen.host, server->port()}.text());
  std::unique_lock lock(mutex_);
  bell_.wait(lock, stop, is_switched);
}

}  // namespace edge::api
