#include "transport/mqtt/mqtt_uplink.h"

#include <fmt/core.h>

#include <random>

#include "core/backoff.h"
#include "core/log.h"
#include "net/mqtt_connection.h"
#include "transport/mqtt/session.h"
#include "transport/mqtt/topics.h"

namespace edge::transport {
namespace {

constexpr Duration kShortestReconnect = 250ms;
constexpr Duration kLongestReconnect = 10s;
/// Paho's own timeout is shorter. This one is in case that never fires.
constexpr Duration kAdmissionTimeout = 30s;

constexpr Window::Limits kMqttWindow{
    // Enough to spread the cost of a publish thin, and half of what hosted brokers often allow.
    .document_events = 200,
    .document_bytes = std::size_t{64} << 10,
    // Paho is slow to resume a write that did not fit the socket's buffer.
    .unanswered_bytes = std::size_t{256} << 10,
};

class MqttUplink : public Uplink {
 public:
  MqttUplink(const Setting& table, const Context& context)
      : name_(table.name()),
        broker_(net::MqttBroker::from(table, fmt::format("edge-{}-{}", context.agent_id, name_))),
        topics_(context.agent_id),
        counters_(context.counters) {}

  void prepare() override {
    broker_.checkCredentials();
    net::MqttConnection::ignoreWebProxies();
  }

  void run(Feed& feed) override {
    Backoff backoff(kShortestReconnect, kLongestReconnect, std::random_device{}());
    while (!feed.stopBy()) {
      const Duration lasted = attempt(feed);
      const auto resume = Bell::Clock::now() + backoff.after(lasted);
      while (!feed.stopBy() && Bell::Clock::now() < resume) feed.bell().waitUntil(resume);
    }
  }

 private:
  /// Connects and delivers until that fails or the agent stops. Gives how long it was connected.
  Duration attempt(Feed& feed) {
    std::optional<Bell::Clock::time_point> connected_at;
    try {
      net::MqttConnection connection(broker_, topics_.will(), [&feed] { feed.bell().ring(); });
      const auto limits = awaitAdmission(connection, feed);
      if (!limits) return {};
      connected_at = Bell::Clock::now();
      counter("connections").add();
      log::info("uplink {}: connected to {}", name_, broker_.url());
      last_failure_.clear();
      MqttSession(connection, *limits, topics_, feed, window_,
                  {counter("delivered"), counter("publishes"), counter("status_refused")})
          .run();
    } catch (const std::exception& error) {
      counter(connected_at ? "disconnections" : "connect_failures").add();
      // An outage fails in the same way at every attempt, and is told once.
      if (last_failure_ != error.what()) {
        log::warning("uplink {}: {}: {}; will keep trying", name_, broker_.url(), error.what());
      }
      last_failure_ = error.what();
    }
    if (!connected_at) return {};
    return std::chrono::duration_cast<Duration>(Bell::Clock::now() - *connected_at);
  }

  /// Gives nothing if the agent stops first.
  static std::optional<net::MqttConnection::Limits> awaitAdmission(net::MqttConnection& connection,
                                                                   Feed& feed) {
    const auto give_up = Bell::Clock::now() + kAdmissionTimeout;
    for (;;) {
      const net::MqttConnection::News news = connection.poll();
      if (news.ended) throw Error(*news.ended);
      if (news.limits) return news.limits;
      const auto now = Bell::Clock::now();
      const auto stop_by = feed.stopBy();
      if (stop_by && now >= *stop_by) return std::nullopt;
      if (now >= give_up) throw Error("no answer");
      feed.bell().waitUntil(stop_by.value_or(give_up));
    }
  }

  Counter& counter(std::string_view what) {
    return counters_[fmt::format("uplink.{}.{}", name_, what)];
  }

  std::string name_;
  net::MqttBroker broker_;
  Topics topics_;
  Counters& counters_;
  Window window_{kMqttWindow};
  std::string last_failure_;
};

}  // namespace

std::unique_ptr<Uplink> makeMqttUplink(const Setting& table, const Uplink::Context& context) {
  if (const Setting password = table["password"]) {
    password.fail("does not belong in the site file; use password_file or password_env");
  }
  table.allowOnly({"type", "url", "client_id", "keepalive", "username", "password_file",
                   "password_env", "ca_file", "cert_file", "key_file"});
  return std::make_unique<MqttUplink>(table, context);
}

}  // namespace edge::transport
