#pragma once

#include <array>
#include <set>

#include "cleaning/cleaner.h"
#include "cleaning/filters/filters.h"
#include "cleaning/filters/ghosts.h"
#include "cleaning/layout/layout.h"
#include "cleaning/listening.h"
#include "cleaning/output/emitter.h"
#include "cleaning/output/sequencer.h"
#include "cleaning/portals/portals.h"
#include "cleaning/repair/repair.h"
#include "cleaning/sensors/sensors.h"
#include "cleaning/silence_timers.h"
#include "cleaning/state/recovery.h"
#include "cleaning/tally.h"
#include "cleaning/zones/zones.h"

namespace edge::cleaning {

/// The parts of a Cleaner, and the wiring between them.
///
///     reads -> filters -> ghosts -+-> zones -------------+-> sequencer -> repair -> emitter
///                                 +-> portals -> passes -+                            ^
///                                             -> loads, sightings, evidence ----------+
///     readings -> sensors -> samples -------------------------------------------------+
class Cleaner::Stages final : private SilenceTimers::Owner,
                              private PortalListener,
                              private Ghosts::Owner,
                              private MovementSink {
 public:
  Stages(const Setting& site, Context context);

  void onReads(std::span<const Read> reads);
  void onReading(const Reading& reading);
  void onHealth(const Health& health);
  void onClock(const ClockChange& change);
  void endOfInput();
  void flush();

  // stages_state.cpp
  void save(ArchiveWriter& archive) const;
  void restore(ArchiveReader& archive);
  void recall(const Event& event);

  void advanceTo(Time time) {
    if (time >= nextDeadline() || !started_) meetDeadlines(time);
    timers_.advanceTo(time);
  }
  Time nextDeadline() const { return std::min(timers_.nextDeadline(), nextSideDeadline()); }

 private:
  friend class Cleaner;

  /// Unlike those of `timers_`, these deadlines wait for no reader.
  Time nextSideDeadline() const {
    if (!started_) return kNever;
    return std::min({ghosts_.nextDeadline(), repair_.nextDeadline(), sensors_.nextDeadline()});
  }
  void meetDeadlines(Time time);
  void recoverUpTo(Time time);
  void resume(Time time);

  void onRead(const Read& read);
  void deliver(const Read& read, const AntennaRole& role);
  void publishCounts();
  void onUnassigned(const Read& read);
  void count(Intake intake);

  void onTimer(const Timer& timer) override;
  void prefetch(const Timer& timer) override;

  void onPass(Pass pass) override;
  void onLoad(Load load) override;
  void onDecided(const Epc& epc) override { repair_.onDecided(epc); }
  void move(Pass pass);

  bool isKnown(const Epc& epc) override;
  void onCleared(const Read& read, const AntennaRole& role) override;

  /// From the sequencer.
  void onMovement(Movement movement) override { repair_.onMovement(std::move(movement)); }

  Context context_;
  Layout layout_;
  PlaceNames names_;
  Listening listening_;
  SilenceTimers timers_;
  Emitter emitter_;
  Sequencer sequencer_;
  Zones zones_;
  Portals portals_;
  Filters filters_;
  Ghosts ghosts_;
  Recovery recovery_;
  Repair repair_;
  Sensors sensors_;
  bool drops_ghosts_;
  /// It has been given a time, other than by restore() and recall().
  bool started_ = false;

  Tally repeats_;
  Tally duplicates_;
  Tally refused_;
  Tally unassigned_;
  std::set<Port> unassigned_told_;
  bool cap_told_ = false;
};

}  // namespace edge::cleaning
