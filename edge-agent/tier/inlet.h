#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/counters.h"
#include "core/settings.h"
#include "edge-agent/tier/link.h"
#include "edge-agent/tier/merger.h"

namespace edge::tier {

/// The site file's `[gateways]`.
struct GatewaySettings {
  /// Throws Error, and does no I/O.
  static GatewaySettings from(const Site& site);

  Setting table;
  net::MqttBroker broker;
  std::string topic_prefix;
  /// Sorted.
  std::vector<std::string> agents{};
  Duration max_lag = 30s;
};

/// A site server's side of the site tier: its gateways' messages, from the broker to the pipeline.
/// They are parsed on a thread of its own. All calls are for the pipeline's.
class Inlet {
 public:
  /// `wake` asks for a call of advanceTo(), from another thread.
  Inlet(GatewaySettings settings, Pipeline& pipeline, Counters& counters, ProblemSink problems,
        std::function<void()> wake);

  const Setting& table() const { return settings_.table; }
  std::map<std::string, Merger::GatewayState> states() const { return merger_.states(); }

  const std::map<std::string, Health>& health() const { return merger_.health(); }

  /// In the place of the pipeline's own.
  void advanceTo(Time now);

 private:
  struct Inbox {
    /// Only when that has changed.
    std::optional<bool> connected = false;
    std::vector<std::pair<std::size_t, Notice>> notices;
    std::size_t bytes = 0;
    std::string problem;
  };

  std::string topicOf(std::string_view agent, std::string_view level) const;
  std::vector<std::string> subscriptions() const;
  void noteConnected(bool connected);
  void receive(const net::MqttConnection::Received& message);

  const GatewaySettings settings_;
  Counter& malformed_;
  Counter& overflows_;
  ProblemSink problems_;
  std::function<void()> wake_;
  Merger merger_;
  std::mutex mutex_;
  Inbox inbox_;
  /// Last, so that its thread ends before what it uses.
  Link link_;
};

}  // namespace edge::tier
