#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "cleaning/layout/layout.h"
#include "cleaning/listening.h"
#include "cleaning/output/emitter.h"
#include "cleaning/output/findings.h"
#include "cleaning/silence_timers.h"
#include "cleaning/tally.h"
#include "core/archive.h"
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

  /// The loads that have passes, and have not been reported.
  virtual std::vector<Load> openLoads() const { return {}; }
  /// All but those. Each of the two has a section to itself.
  virtual void save(ArchiveWriter& archive) const = 0;
  virtual void restore(ArchiveReader& archive, bool wired_the_same) = 0;
  /// These report nothing and set no timer. resume() follows them, and then flush().
  virtual void recallSighting(const Epc& epc, Time start) = 0;
  virtual void recall(const Pass& pass) = 0;
  virtual void resume() {}
};

/// True when the portal may have missed tags of a load that it would have heard from `time` on.
inline bool wasInterrupted(const Portal::Context& context, PlaceId portal, Time time) {
  return context.listening.downAntennas(portal) != 0 ||
         context.listening.resumedAt(portal) > std::max(time, context.timers.started());
}

}  // namespace edge::cleaning
