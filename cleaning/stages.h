#pragma once

#include <array>
#include <set>

#include "cleaning/cleaner.h"
#include "cleaning/layout/layout.h"
#include "cleaning/listening.h"
#include "cleaning/output/emitter.h"
#include "cleaning/output/sequencer.h"
#include "cleaning/portals/portals.h"
#include "cleaning/sensors/sensors.h"
#include "cleaning/silence_timers.h"
#include "cleaning/tally.h"
#include "cleaning/zones/zones.h"

namespace edge::cleaning {

/// The parts of a Cleaner, and the wiring between them.
///
///     reads -+-> zones ---------------+-> sequencer -> emitter
///            +-> portals -> passes ---+                   ^
///                        -> loads, sightings, evidence ---+
///     readings -> sensors -> samples ----------------------+
class Cleaner::Stages final : private SilenceTimers::Owner, private PortalListener {
 public:
  Stages(const Setting& site, Context context);

  void onReads(std::span<const Read> reads);
  void onReading(const Reading& reading);
  void onHealth(const Health& health);
  void onClock(const ClockChange& change);
  void endOfInput();
  void flush();

  void advanceTo(Time time) {
    if (time >= side_deadline_) meetSideDeadlines(time);
    timers_.advanceTo(time);
  }
  Time nextDeadline() const;

 private:
  friend class Cleaner;

  void meetSideDeadlines(Time time);
  void findSideDeadline();

  void onRead(const Read& read);
  void onUnassigned(const Read& read);
  void count(Intake intake);

  void onTimer(const Timer& timer) override;
  void prefetch(const Timer& timer) override;

  void onPass(Pass pass) override;
  void onLoad(Load load) override;
  void onDecided(const Epc& epc) override { sequencer_.release(epc); }

  Context context_;
  Layout layout_;
  Listening listening_;
  SilenceTimers timers_;
  Emitter emitter_;
  Sequencer sequencer_;
  Zones zones_;
  Portals portals_;
  Sensors sensors_;
  /// The next deadline that waits for no reader, unlike those of `timers_`. It is kLongAgo until
  /// the first time is known.
  Time side_deadline_ = kLongAgo;

  Tally repeats_;
  Tally duplicates_;
  Tally refused_;
  Tally unassigned_;
  std::set<Port> unassigned_told_;
  bool cap_told_ = false;
};

}  // namespace edge::cleaning
