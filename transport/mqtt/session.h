#pragma once

#include <cstddef>
#include <string>

#include "core/counters.h"
#include "net/mqtt_connection.h"
#include "transport/command.h"
#include "transport/feed.h"
#include "transport/mqtt/topics.h"
#include "transport/window.h"

namespace edge::transport {

/// Delivery over one connection, from the first message that is not settled.
class MqttSession {
 public:
  MqttSession(net::MqttConnection& connection, net::MqttConnection::Limits limits,
              const Topics& topics, Feed& feed, Window& window, const CommandSink& on_command);
  MqttSession(const MqttSession&) = delete;
  MqttSession& operator=(const MqttSession&) = delete;

  /// Goes on from the `news` that the broker let us in, and returns when the agent stops. Throws
  /// Error when the connection is of no more use.
  void run(net::MqttConnection::News news);

 private:
  void takeNews(net::MqttConnection::News news);
  void takeCommands(net::MqttConnection::News& news);
  void takeAnswer(const net::MqttConnection::Answer& answer);
  void sendStatus(std::string_view state);
  void sendMessages();
  void send(net::MqttConnection::Ticket ticket, net::MqttConnection::Publication publication);
  void wait(Bell::Clock::time_point deadline);
  void sayGoodbye();
  bool hasRoom() const { return unanswered_ < limits_.unanswered; }

  net::MqttConnection& connection_;
  net::MqttConnection::Limits limits_;
  const Topics& topics_;
  Feed& feed_;
  Window& window_;
  const CommandSink& on_command_;
  Counter& delivered_;
  Counter& publishes_;
  std::size_t unanswered_ = 0;
  Bell::Clock::time_point answer_due_;
  std::string status_sent_;
  bool status_unanswered_ = false;
  bool subscribed_ = false;
};

}  // namespace edge::transport
