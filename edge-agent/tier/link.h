#pragma once

#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "net/mqtt_connection.h"
#include "transport/feed.h"

namespace edge::tier {

/// An MQTT connection that mends itself, on a thread of its own. It keeps no session and sends
/// nothing twice: the protocol on top makes up for what is lost.
class Link {
 public:
  /// The handlers are called on its thread.
  struct Options {
    /// For the log.
    std::string name;
    net::MqttBroker broker;
    std::vector<std::string> subscriptions;
    /// Is told how large a publication may be.
    std::function<void(std::size_t bytes)> on_connected;
    std::function<void()> on_disconnected = [] {};
    std::function<void(const net::MqttConnection::Received&)> on_message;
  };

  explicit Link(Options options);

  /// For any thread. It is dropped if there is no connection, or too much is waiting.
  void publish(net::MqttConnection::Publication publication);

 private:
  void run(const std::stop_token& stop);
  /// Throws Error when the connection ends.
  void converse(const std::stop_token& stop);
  void sendWaiting(net::MqttConnection& connection, std::size_t most);
  void setConnected(bool connected);

  Options options_;
  transport::Bell bell_;
  std::string last_failure_;
  std::size_t unanswered_ = 0;
  std::mutex mutex_;
  bool is_connected_ = false;
  std::vector<net::MqttConnection::Publication> waiting_;
  /// Last, so that it ends before what it uses.
  std::jthread thread_;
};

}  // namespace edge::tier
