#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/backoff.h"
#include "readers/modbus/plan.h"
#include "readers/modbus/point_reporter.h"

namespace edge::readers::modbus {

/// Decides what to ask on one bus, and reports what the replies say. It owns no socket and reads no
/// clock.
///
/// An RTU reply does not say which request it answers. So a unit that left one unanswered is in
/// doubt: it gets nothing but trials, whose replies are thrown away, until it answers one.
class Poller {
 public:
  struct Step {
    Request request;
    /// If it is answered, the line must then be left to fall quiet, as a late reply may have come
    /// in the place of the right one.
    bool is_trial = false;
    /// Its unit is down, so anything else matters more than waiting for the reply.
    bool is_long_shot = false;
  };

  /// `options` and `reporter` outlive it.
  Poller(const Options& options, Reporter& reporter);

  /// The step that is due, if any. Its reply goes to onReply() before any other call.
  std::optional<Step> next(Time now);
  void onReply(const Reply& reply, Time now);
  /// When next() will give a step.
  Time deadline() const;

  /// The bus could not be opened.
  void onLineDown(const std::string& cause, Time now);

  /// `output` is one of the options' points.
  void setOutput(const Point& output, bool level);
  /// The writes that are still owed, with those for units in doubt last.
  std::vector<Request> unwritten() const;

 private:
  struct Unit {
    Backoff backoff;
    /// Requests in a row that it left unanswered.
    std::uint64_t misses = 0;
    Time next_trial = kLongAgo;
    Time answering_since = kNever;
    /// The longest read that it has served, so that much is known to exist.
    std::optional<Request> proven;
  };

  struct Poll {
    Block block;
    Time due = kLongAgo;
    /// How often in a row it went unanswered.
    std::uint64_t misses = 0;
  };

  bool inDoubt(std::uint8_t unit) const { return units_.at(unit).misses > 0; }
  Step trialOf(std::uint8_t id) const;
  void onMiss(std::uint8_t id, const std::string& cause, Time now);
  void onSilentRead(const std::string& fault, Time now);
  /// False when the read that was last asked cannot be made smaller.
  bool splitPolled(Time now);
  void onRead(const Reply& reply, Time now);
  void onWritten(const Reply& reply, Time now);
  void owe(const Point& output);
  void oweOutputsOf(std::uint8_t unit);

  const Options& options_;
  Reporter& reporter_;
  PointReporter points_;
  std::map<std::uint8_t, Unit> units_;
  std::list<Poll> polls_;

  std::map<const Point*, bool> levels_;
  /// In the order in which they were set, so that green is out before red is lit.
  std::vector<const Point*> owed_;

  /// What next() gave last, and the poll or the output that it was for.
  Step step_;
  std::list<Poll>::iterator polled_;
  const Point* written_ = nullptr;
  /// Outputs whose last write went unanswered.
  std::set<const Point*> unconfirmed_;
};

}  // namespace edge::readers::modbus
