#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/calendar.h"
#include "core/counters.h"
#include "core/emit.h"
#include "core/reader_names.h"
#include "core/settings.h"
#include "edge-agent/pipeline/results.h"

namespace edge {

/// The site's lamps, gates and horns. A rule holds one active for a while; of the active outputs
/// in a group, only those of the highest priority are on.
class Outputs {
 public:
  /// Reads `[outputs]`, which may be absent. Throws Error.
  Outputs(const Setting& tables, ReaderNames& readers, const Calendar& calendar, Results& results,
          Counters& counters);

  /// `EMIT Output (name = ..., hold = ...)`. Throws Error.
  std::unique_ptr<Emitter> makeEmitter(const EmitClause& clause);

  /// Ends the holds that are over by `now`.
  void advanceTo(Time now) {
    while (next_deadline_ <= now) switchAt(next_deadline_);
  }
  Time nextDeadline() const { return next_deadline_; }

  /// Switches every output off, whatever it is thought to be.
  void switchAllOff(Time now);

 private:
  class OutputEmitter;

  struct Output {
    std::string name;
    Port port;
    /// Empty when it stands alone.
    std::string group;
    std::int64_t priority = 0;
    Time active_until = kLongAgo;
    bool on = false;
  };

  Output* find(std::string_view name);
  std::string unknownOutput(std::string_view name) const;
  void hold(std::string_view name, Time now, Duration length);
  bool wins(const Output& output, Time now) const;
  void switchAt(Time now);
  void set(Output& output, bool state, Time now);

  std::vector<Output> outputs_;
  const Calendar& calendar_;
  Results& results_;
  Counter& unknown_;
  Time next_deadline_ = kNever;
};

}  // namespace edge
