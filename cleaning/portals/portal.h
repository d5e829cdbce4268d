#pragma once

#include <memory>
#include <vector>

#include "cleaning/layout/layout.h"
#include "cleaning/listening.h"
#include "cleaning/output/emitter.h"
#include "cleaning/output/findings.h"
#include "cleaning/silence_timers.h"
#include "cleaning/tally.h"
#include "core/counters.h"

namespace edge::cleaning {

class PortalListener {
 public:
  virtual ~PortalListener() = default;
  /// A load's passes come before it.
  virtual void onPass(Pass pass) = 0;
  virtual void onLoad(Load load) = 0;
  /// Follows every verdict: undecidedSince() has changed for this tag.
  virtual void onDecided(const Epc& epc) = 0;
};

/// A place that tags go through: a Passage or a Bench.
class Portal {
 public:
  /// Everything referred to outlives the portal.
  struct Context {
    const Listening& listening;
    SilenceTimers& timers;
    Emitter& emitter;
    PortalListener& listener;
    Counters& counters;
    std::uint32_t most_tags;
  };

  virtual ~Portal() = default;

  virtual Intake onRead(const Read& read, const AntennaRole& role) = 0;
  /// For its own trigger.
  virtual void onTrigger(Time /*time*/, bool /*blocked*/) {}
  virtual void onTimer(const Timer& timer) = 0;
  /// Decides all that is open with what has been seen, marking its loads partial.
  virtual void flush() = 0;

  /// The earliest crossing that it may still report for the tag, or kNever.
  virtual Time undecidedSince(const Epc& epc) const = 0;
};

}  // namespace edge::cleaning
