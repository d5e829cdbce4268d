#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "cleaning/order/reorder_buffer.h"
#include "edge-agent/config/site.h"
#include "edge-agent/live/report_queue.h"
#include "readers/driver.h"

namespace edge {

/// A site's live readers, each on a thread, merged into one ordered flow on the caller's thread.
class Intake {
 public:
  /// Checks `[readers]`, throwing Error, and does no I/O. `sink` is first used by poll().
  Intake(const Site& site, cleaning::OrderedSink& sink, Counters& counters);

  void start();

  /// Waits for input, but only until the sink's present can reach `deadline`, and passes on what
  /// is due.
  void poll(Time deadline, const std::stop_token& stop);

  /// Disconnects, and passes on all that was received.
  void stop();

  void setOutput(Port port, bool state);

  /// The latest state of each reader and antenna that has reported one.
  const std::map<std::string, Health>& health() const { return health_; }
  /// Grows whenever health() changes.
  std::uint64_t healthChanges() const { return health_changes_; }

 private:
  void accept(std::vector<Report> reports);
  void watchWallClock(Time now);

  std::vector<std::unique_ptr<readers::Driver>> drivers_;
  ReportQueue queue_;
  cleaning::ReorderBuffer buffer_;
  std::map<std::string, Health> health_;
  std::uint64_t health_changes_ = 0;
  Duration wall_clock_ahead_{};
  /// Last, so that they end before what they use.
  std::vector<std::jthread> threads_;
};

}  // namespace edge
