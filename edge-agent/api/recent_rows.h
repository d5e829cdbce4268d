#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/event.h"
#include "edge-agent/live/control.h"

namespace edge::api {

/// The latest rows of each rule. They outlast a reload that leaves the rule as it was. Use it only
/// on the pipeline's thread, as in Control::inspect().
class RecentRows final : public Observer {
 public:
  static constexpr std::size_t kKept = 20;

  /// Oldest first. `rule` is spelt as the engine spells it.
  std::vector<OwnedEvent> of(const std::string& rule) const;

  void onSetUp(const Site& site, Pipeline& pipeline) override;
  void onReads(std::span<const Read> /*reads*/) override {}
  void onMessage(Time /*time*/, const Message& /*message*/) override {}

 private:
  struct Ring final : EventSink {
    void onEvent(const Event& event) override;

    /// The rule's text and columns.
    std::string shape;
    std::vector<OwnedEvent> rows;
    std::size_t oldest = 0;
  };

  std::map<std::string, Ring> rings_;
};

}  // namespace edge::api
