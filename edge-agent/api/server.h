#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "edge-agent/api/extension.h"
#include "edge-agent/api/listener.h"
#include "edge-agent/live/control.h"

namespace edge::api {

/// The HTTP API of a running agent, which must be told to observe() it. Until a site has `[http]`
/// it makes nothing and starts no thread. Destroy it after the agent has stopped.
class Server final : public Observer {
 public:
  /// The routes of `further` extensions come after the API's own.
  Server(Control& agent, std::vector<ExtensionMaker> further);

  void onSetUp(const Site& site, Pipeline& pipeline) override;
  void onReads(std::span<const Read> reads) override;
  void onMessage(Time time, const Message& message) override;
  void onOutput(Time time, const OutputChange& change) override;

 private:
  void open();

  Control& agent_;
  std::vector<ExtensionMaker> makers_;
  std::vector<std::unique_ptr<Extension>> extensions_;
  std::vector<Observer*> observers_;
  std::optional<Setting> served_;
  std::optional<Listener> listener_;
};

}  // namespace edge::api
