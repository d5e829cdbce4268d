#pragma once

#include <vector>

#include "cleaning/layout/layout.h"
#include "cleaning/listening.h"
#include "cleaning/output/findings.h"
#include "cleaning/silence_timers.h"
#include "cleaning/tag_table.h"
#include "cleaning/tally.h"
#include "cleaning/zones/zone_tag.h"
#include "core/archive.h"
#include "core/counters.h"

namespace edge::cleaning {

class SavedSite;

/// Keeps each tag in at most one zone, and reports its arrivals and departures.
///
/// A read only updates its tag's row. Each tag has one timer, which on firing works out the true
/// deadline from the row and is set again.
class Zones {
 public:
  Zones(const Layout& layout, const Listening& listening, SilenceTimers& timers, MovementSink& sink,
        Counters& counters);

  Intake onRead(const Read& read, const AntennaRole& role);
  void onTimer(const Timer& timer);
  /// Some antennas have come back, so the tags that were waiting for them can time out again.
  void onResumed();
  /// Announces the tags that are still arriving.
  void flush();

  /// The tag went through a portal: ends a stay whose last read came before that, so that the
  /// departure can be released ahead of the pass.
  void endStayBefore(const Epc& epc, Time crossing);
  /// The tag crossed from one zone to another, either of which may be kNowhere.
  void carry(const Epc& epc, PlaceId from, PlaceId to, Time crossing, bool inferred);

  const TagTable<ZoneTag>& tags() const { return tags_; }

  // zones_state.cpp. Nothing is reported, and no timer is set, until resume().
  void save(ArchiveWriter& archive) const;
  /// Gives the departures of the tags whose zones are gone.
  std::vector<Departure> restore(ArchiveReader& archive, const SavedSite& site);
  void recallArrival(const Epc& epc, PlaceId zone, Time time, bool by_portal);
  void recallDeparture(const Epc& epc, Time last_seen);
  void recallCarry(const Epc& epc, PlaceId to);
  /// Null unless the tag has arrived somewhere, and not departed.
  const ZoneTag* reportedStayOf(const Epc& epc) const;
  void resume();

 private:
  /// Time for a reader to go round its antennas, so that each zone has had its turn.
  static constexpr Duration kArrivalWait = 800ms;

  struct Zone {
    std::optional<Duration> fixed_timeout;
    Patience patience;
    /// It has been seen to read tags that another zone reads too.
    bool overlaps = false;
    /// It has no antennas.
    bool is_room = false;
  };

  // zones.cpp: presence.
  Slot admit(const Epc& epc);
  void beginStay(Slot slot, const Read& read, const AntennaRole& role);
  void learnGap(ZoneTag& tag, Time read_time);
  void announce(ZoneTag& tag);
  void depart(Slot slot, bool uncertain);
  /// False when there was no room to remember it.
  bool markGone(Slot slot);
  void forget(Slot slot);
  Duration timeoutOf(const ZoneTag& tag) const;
  Time deadlineOf(const ZoneTag& tag) const;
  void watch(Slot slot);
  /// An antenna that the tag depends on is down.
  bool missesAntenna(const ZoneTag& tag) const;
  bool wasInterrupted(const ZoneTag& tag) const;

  // location.cpp: the choice between zones.
  void weighRead(Slot slot, const Read& read, const AntennaRole& role);
  void weighRival(Slot slot, const Read& read, const AntennaRole& role, float home_before);
  /// `rival` is the strength of the zone that has just read the tag.
  static bool isOutread(const ZoneTag& tag, float rival);
  bool hasHomeLostIt(const ZoneTag& tag, float rival) const;
  bool isHomeDeaf(const ZoneTag& tag, Time time) const;
  /// For an unweighed tag: its own zone may yet prove to read it better.
  bool awaitsHome(const ZoneTag& tag, bool deaf) const;
  /// For a tag whose stay is over: it went on to another zone.
  bool wasLastElsewhere(const ZoneTag& tag) const;
  void moveToLastZone(Slot slot);

  // zones_state.cpp
  void forgetSignal(ZoneTag& tag) const;

  const Listening& listening_;
  SilenceTimers& timers_;
  MovementSink& sink_;
  Counter& evicted_;
  Counter& unplaced_;
  std::uint32_t most_tags_;
  std::vector<Zone> zones_;
  TagTable<ZoneTag> tags_;
  std::uint32_t gone_count_ = 0;
  /// Some tag has no timer, because an antenna that reads it is down.
  bool any_suspended_ = false;
};

}  // namespace edge::cleaning
