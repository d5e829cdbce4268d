#include "readers/messages/mqtt_source.h"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>
#include <random>
#include <utility>

#include "core/clock.h"
#include "net/mqtt_connection.h"
#include "readers/messages/document.h"

namespace edge::readers::messages {
namespace {

/// For a broker that lets us in and then does not answer the subscription.
constexpr Duration kTimeToSubscribe = 30s;

/// A broker throws out a client whose id another takes, and gateways share their readers' names.
std::string uniqueClientId() {
  std::random_device random;
  return fmt::format("edge{:08x}{:08x}", random(), random());
}

class MqttSource final : public Source {
 public:
  explicit MqttSource(const Setting& table)
      : broker_(net::MqttBroker::from(table, uniqueClientId())) {
    for (const Setting& topic : table["topics"].items()) {
      if (!net::MqttConnection::isTopicFilter(topic.text())) topic.fail("is not a topic filter");
      options_.subscriptions.push_back(topic.text());
    }
    if (options_.subscriptions.empty()) table.fail("needs topics to subscribe to");
    if (const auto given = table["session_expiry"]) {
      if (!table["client_id"]) given.fail("needs a client_id, by which the broker knows us again");
      options_.session_expiry = std::chrono::ceil<std::chrono::seconds>(given.duration(1s, 720h));
    }
    options_.largest_payload = kMostBytes;
    if (const auto given = table["client_id"]) {
      claims_.push_back(
          {.reader = table.name(),
           .key = given,
           .thing = fmt::format("the client id {} at {}", quote(broker_.client_id), broker_.url()),
           .remedy = "each would throw the other out"});
    }
  }

  std::vector<Claim> claims() const override { return claims_; }

  void beGuest() override {
    broker_.client_id = uniqueClientId();
    options_.session_expiry = {};
  }

  std::string where() const override {
    return fmt::format("{} {}", broker_.url(), fmt::join(options_.subscriptions, " "));
  }

  void serve(Session& session, const Deliver& deliver, const std::stop_token& stop) override {
    net::MqttConnection connection(broker_, options_, [this] { wake(); });
    const Time began = currentTime();
    bool up = false;
    // The broker has been told that we have what is waiting, so a stop takes that first.
    for (bool last = false; !last;) {
      waitForNews(stop);
      last = stop.stop_requested();
      const net::MqttConnection::News news = connection.poll();
      // A kept session delivers before the subscription is answered.
      const bool works = news.subscribed && news.refused_subscriptions.empty();
      if ((works || !news.received.empty()) && !std::exchange(up, true)) {
        session.onLinkUp(currentTime());
      }
      take(news, session);
      for (const auto& [filter, reason] : news.refused_subscriptions) {
        throw Error(
            fmt::format("{} refused the topic {}: {}", broker_.url(), quote(filter), reason));
      }
      if (news.ended) throw Error(fmt::format("{}: {}", broker_.url(), *news.ended));
      if (!up && currentTime() - began > kTimeToSubscribe) {
        throw Error(fmt::format("{} did not answer", broker_.url()));
      }
      deliver();
    }
  }

 private:
  static void take(const net::MqttConnection::News& news, Session& session) {
    for (const auto& message : news.received) {
      if (message.too_large) {
        session.drop(currentTime(), "too_large", 1,
                     fmt::format("refused a message on {}: more than {} bytes",
                                 quote(message.topic), kMostBytes));
      } else if (!message.payload.empty()) {  // An empty one only clears a retained message.
        session.receive({message.payload, message.topic, message.retained}, currentTime());
      }
    }
    if (news.dropped > 0) {
      session.lose(currentTime(), "behind", news.dropped,
                   fmt::format("the agent fell behind, and lost {} messages", news.dropped));
    }
  }

  void wake() {
    const std::scoped_lock lock(mutex_);
    has_news_ = true;
    news_.notify_one();
  }

  void waitForNews(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    news_.wait_for(lock, stop, kTick, [this] { return has_news_; });
    has_news_ = false;
  }

  net::MqttBroker broker_;
  net::MqttConnection::Options options_;
  std::vector<Claim> claims_;
  std::mutex mutex_;
  std::condition_variable_any news_;
  bool has_news_ = false;
};

}  // namespace

std::unique_ptr<Source> makeMqttSource(const Setting& table) {
  return std::make_unique<MqttSource>(table);
}

}  // namespace edge::readers::messages
