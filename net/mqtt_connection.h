#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "net/mqtt_broker.h"

namespace edge::net {

/// One attempt at one MQTT 5 connection, with a clean start. It never reconnects and never sends
/// anything twice: when it has ended, make another. Nothing blocks but the destructor, for a second
/// or two. For one thread.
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
    /// Why the attempt failed or the connection ended.
    std::optional<std::string> ended;
  };

  /// Starts to connect, or throws Error. `wake` is called from another thread when there is news,
  /// and must return at once.
  MqttConnection(const MqttBroker& broker, const Publication& will, std::function<void()> wake);
  MqttConnection(const MqttConnection&) = delete;
  MqttConnection& operator=(const MqttConnection&) = delete;

  /// Leaves, publishing the will itself unless it was withdrawn.
  ~MqttConnection();

  /// A failure to send ends the connection.
  void publish(Ticket ticket, Publication publication);
  News poll();
  void withdrawWill();

  /// Paho sends MQTT through whatever `http_proxy` or `https_proxy` names, even to a broker on
  /// loopback, and has no option against it. This removes both from the process's environment, so
  /// call it before starting threads.
  static void ignoreWebProxies();

 private:
  class Client;
  std::unique_ptr<Client> client_;
};

}  // namespace edge::net
