#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/calendar.h"
#include "core/counters.h"
#include "core/emit.h"
#include "core/reader_names.h"
#include "core/settings.h"
#include "edge-agent/pipeline/publisher.h"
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
  std::unique_ptr<Emitter> makeEmitter(const EmitClause& clause, const Publisher& publisher);

  /// Keeps an output active for at least `length` from `now`. An unknown name is counted and told.
  void hold(std::string_view name, Time now, Duration length);

  /// Ends the holds that are over by `now`.
  void advanceTo(Time now) {
    while (next_deadline_ <= now) switchAt(next_deadline_);
  }
  Time nextDeadline() const { return next_deadline_; }

  /// Ends every hold and sets every output to its safe state, whatever it is thought to be.
  void makeAllSafe(Time now);

  /// For a reload, in the place of makeAllSafe(): goes on with the holds of `old`, by name, and
  /// leaves each port that is no longer an output in its safe state. Only what changes is switched.
  /// Both must number the readers alike.
  void takeOver(Outputs& old, Time now);

 private:
  class OutputEmitter;

  struct Output {
    std::string name;
    Port port;
    /// Empty when it stands alone.
    std::string group;
    std::int64_t priority = 0;
    bool safe_on = false;
    bool active_low = false;

    /// False until a rule holds it or another of its group. So long it stays in its safe state.
    bool driven = false;
    Time active_until = kLongAgo;
    /// Nothing while the port may be in either state.
    std::optional<bool> on;

    bool sharesGroupWith(const Output& other) const {
      return !group.empty() && group == other.group;
    }
  };

  Output* find(std::string_view name);
  std::string unknownOutput(std::string_view name) const;
  bool shouldBeOn(const Output& output, Time now) const;
  void switchAt(Time now);
  void set(Output& output, bool state, Time now);

  std::vector<Output> outputs_;
  const Calendar& calendar_;
  Results& results_;
  Counter& unknown_;
  Time next_deadline_ = kNever;
};

}  // namespace edge
