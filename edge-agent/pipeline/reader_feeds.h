#pragma once

#include <map>
#include <set>
#include <string>

#include "core/observation.h"
#include "core/settings.h"
#include "edge-agent/pipeline/journal.h"

namespace edge {

/// Knows which raw and declared streams are blind because a reader or a gateway that feeds them is
/// down. Cleaning knows the same of its own streams, antenna by antenna.
class ReaderFeeds {
 public:
  /// Reads `[readers]` and `[gateways]`, which may be absent. Those that stay keep their state.
  void configure(const Setting& site);

  /// Cleaned events then come from outside, and the agent's own cleaning has nothing to do.
  bool hasGateways() const { return has_gateways_; }

  void onHealth(const Health& health);
  /// Until it reports.
  void takeAllAsDown();

  Impaired impaired() const;

 private:
  struct Reader {
    /// In lower case.
    std::set<std::string> streams;
    bool down = false;
  };

  std::map<std::string, Reader> readers_;
  bool has_gateways_ = false;
};

}  // namespace edge
