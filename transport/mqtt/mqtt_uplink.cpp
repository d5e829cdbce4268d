#include "transport/mqtt/mqtt_uplink.h"

#include <fmt/core.h>

#include <algorithm>

#include "net/mqtt_connection.h"
#include "transport/mqtt/session.h"
#include "transport/mqtt/topics.h"

namespace edge::transport {
namespace {

constexpr Duration kUsualSessionExpiry = 7 * 24h;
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
      : broker_(net::MqttBroker::from(table,
                                      fmt::format("edge-{}-{}", context.agent_id, table.name()))),
        topics_(context.agent_id, readTopicPrefix(table["topic_prefix"])),
        takes_tables_(!table["tables"] || table["tables"].boolean()),
        options_{.will = topics_.will(), .largest_payload = Command::kLargestPayload} {
    const Setting expiry = table["session_expiry"];
    if (expiry && !takes_tables_) expiry.fail("has no effect with tables = false");
    const Duration kept = expiry ? expiry.duration(0s, 366 * 24h) : kUsualSessionExpiry;
    if (!takes_tables_ || !context.on_command) return;
    on_command_ = context.on_command;
    options_.subscriptions = {topics_.tables()};
    options_.session_expiry = std::chrono::ceil<std::chrono::seconds>(kept);
  }

  std::string destination() const override { return broker_.url(); }
  bool carries(Message::Type type) const override {
    return takes_tables_ || type != Message::Type::kAck;
  }
  void prepare() const override { broker_.checkCredentials(); }

  void attempt(Feed& feed) override {
    net::MqttConnection connection(broker_, options_, [&feed] { feed.bell().ring(); });
    net::MqttConnection::News news = awaitAdmission(connection, feed);
    if (!news.limits) return;
    feed.noteConnected();
    MqttSession session(connection, *news.limits, topics_, feed, window_, on_command_);
    session.run(std::move(news));
  }

 private:
  /// The news has no limits if the agent stops first.
  static net::MqttConnection::News awaitAdmission(net::MqttConnection& connection, Feed& feed) {
    const auto give_up = Bell::Clock::now() + kAdmissionTimeout;
    for (;;) {
      net::MqttConnection::News news = connection.poll();
      if (news.limits) return news;
      if (news.ended) throw Error(*news.ended);
      if (feed.isTimeUp()) return news;
      if (Bell::Clock::now() >= give_up) throw Error("no answer");
      feed.bell().waitUntil(feed.stopBy().value_or(give_up));
    }
  }

  net::MqttBroker broker_;
  Topics topics_;
  bool takes_tables_;
  net::MqttConnection::Options options_;
  CommandSink on_command_;
  Window window_{kMqttWindow};
};

}  // namespace

std::unique_ptr<Uplink> makeMqttUplink(const Setting& table, const Uplink::Context& context) {
  table.allowOnly({"topic_prefix", "tables", "session_expiry", "site_tier"},
                  {Uplink::kCommonKeys, net::MqttBroker::kKeys});
  return std::make_unique<MqttUplink>(table, context);
}

}  // namespace edge::transport
