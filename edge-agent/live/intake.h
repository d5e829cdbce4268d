#pragma once

#include <map>
#include <memory>
#include <set>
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
  struct Reader {
    Setting table;
    std::unique_ptr<readers::Driver> driver;
    /// Last, so that it ends before what it uses.
    std::jthread thread{};
  };

  /// A changed site that has passed every check.
  struct Plan {
    std::map<ReaderId, Reader> readers;
    std::set<Port> outputs;
    Duration max_delay{};
  };

  /// Checks `[readers]`, throwing Error, and does no I/O. `sink` is first used by poll().
  Intake(const Site& site, cleaning::OrderedSink& sink, Counters& counters);

  /// Throws Error if a reader feeds a stream or field that the rules do not declare.
  void checkStreams(const Catalog& catalog) const;

  /// Before start(), in a command other than `run`. See Driver::beGuest().
  void beGuest();

  /// Steps of the wall clock count from `wall_clock_ahead`.
  void start(Duration wall_clock_ahead = {});

  /// Waits for input, but only until the sink's present can reach `deadline`, and passes on what
  /// is due.
  void poll(Time deadline, const std::stop_token& stop);

  /// Makes poll() return soon. For any thread.
  void wake() { queue_.wake(); }

  /// The first step of a reload. `names` has every reader of the old site and the new. Throws
  /// Error, and changes nothing.
  Plan plan(const Site& site, const ReaderNames& names) const;
  /// The second. A reader whose table says the same keeps its connection.
  void switchTo(Plan plan);

  /// Disconnects, and passes on all that was received.
  void stop();

  void setOutput(Port port, bool state);

  /// The latest state of each reader and antenna that has reported one.
  const std::map<std::string, Health>& health() const { return health_; }
  /// Grows whenever health() changes.
  std::uint64_t healthChanges() const { return health_changes_; }

 private:
  void launch(Reader& reader);
  /// For one that has no thread.
  void noteUnheard(ReaderId id, const std::string& name, bool for_good);
  void accept(std::vector<Report> reports);
  void watchWallClock(Time now);

  Counters& counters_;
  ReportQueue queue_;
  cleaning::ReorderBuffer buffer_;
  std::map<std::string, Health> health_;
  std::uint64_t health_changes_ = 0;
  Duration wall_clock_ahead_{};
  /// What each port was last set to, for a driver that takes over.
  std::map<Port, bool> levels_;
  /// Last, so that their threads end before what they use.
  std::map<ReaderId, Reader> readers_;
};

}  // namespace edge
