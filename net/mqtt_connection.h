#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/mqtt_broker.h"

namespace edge::net {

/// One attempt at one MQTT connection. It never reconnects and never sends anything twice: when it
/// has ended, make another. Nothing blocks but the destructor, for a second or two. For one thread.
class MqttConnection {
 public:
  /// The caller's number for a publication, which comes back in the Answer.
  using Ticket = std::int64_t;

  /// Always sent with QoS 1.
  struct Publication {
    std::string topic;
    std::string payload;
    bool retained = false;
  };

  struct Options {
    std::optional<Publication> will;
    /// Topic filters, subscribed to with QoS 1 by the first poll() after the broker has let us in.
    std::vector<std::string> subscriptions;
    /// Above zero, the broker keeps the subscriptions, and queues their messages, for this long
    /// after the connection has ended. Under MQTT 3.1.1 the broker chooses how long.
    std::chrono::seconds session_expiry{0};
    /// A larger payload is not kept.
    std::size_t largest_payload = std::size_t{1} << 20;
    /// While this much waits for poll(), further messages are dropped. Paho has acknowledged them
    /// all the same, and cannot be made to wait without stalling every other connection.
    std::size_t inbox_bytes = std::size_t{16} << 20;
  };

  struct Received {
    std::string topic;
    /// "" when it was too large.
    std::string payload;
    /// The broker had stored it, and sent it because we subscribed. It may be very old.
    bool retained = false;
    /// Beyond Options::largest_payload.
    bool too_large = false;
  };

  struct RefusedSubscription {
    std::string filter;
    std::string reason;
  };

  /// What the broker allows. Paho does not hold to these safely, so the caller must.
  struct Limits {
    std::size_t unanswered = 0;
    /// Of a publication's topic and payload together.
    std::size_t bytes = 0;
  };

  struct Answer {
    enum class Verdict { kAccepted, kTryLater, kTooLarge, kRefused };

    Ticket ticket = 0;
    Verdict verdict = Verdict::kAccepted;
    /// "" when accepted.
    std::string reason;
  };

  struct News {
    /// Set once the broker has let us in, and from then on.
    std::optional<Limits> limits;
    /// Those since the last poll(). A publication cut off by the connection's end gets none.
    std::vector<Answer> answers;
    /// Set once the broker has answered every subscription, and from then on.
    bool subscribed = false;
    /// These three cover the time since the last poll().
    std::vector<RefusedSubscription> refused_subscriptions;
    std::vector<Received> received;
    std::uint64_t dropped = 0;
    /// Why the attempt failed or the connection ended.
    std::optional<std::string> ended;
  };

  /// Starts to connect, or throws Error. `wake` is called from another thread when there is news,
  /// and must return at once.
  MqttConnection(const MqttBroker& broker, Options options, std::function<void()> wake);
  MqttConnection(const MqttConnection&) = delete;
  MqttConnection& operator=(const MqttConnection&) = delete;

  /// Leaves, publishing the will itself unless it was withdrawn.
  ~MqttConnection();

  /// A failure to send ends the connection.
  void publish(Ticket ticket, Publication publication);
  News poll();
  void withdrawWill();

  /// Whether a broker would take this as a topic filter. It hangs up on one that it does not.
  static bool isTopicFilter(std::string_view filter);

  /// Paho sends MQTT through whatever `http_proxy` or `https_proxy` names, even to a broker on
  /// loopback, and has no option against it. This removes both from the process's environment, so
  /// call it before starting threads.
  static void ignoreWebProxies();

 private:
  class Client;
  std::unique_ptr<Client> client_;
};

}  // namespace edge::net
