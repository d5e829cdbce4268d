#pragma once

#include <cstdint>

#include "cleaning/layout/layout.h"
#include "cleaning/zones/reversal.h"
#include "cleaning/zones/strengths.h"
#include "cleaning/zones/timeout.h"
#include "core/epc/epc.h"

namespace edge::cleaning {

/// All that the zones know of one tag. Its size decides the memory that a large stock takes.
struct ZoneTag {
  enum class State : std::uint8_t {
    /// Just read where zones overlap, and not yet announced in any of them.
    kArriving,
    kPresent,
    /// Put in its zone by a portal. It never times out.
    kPlaced,
    /// Departed, and remembered for a while so that its return can be learnt from.
    kGone,
  };

  Epc epc;
  Time arrived;
  /// Its last read in its own zone, or when a portal placed it there.
  Time last_at_home;
  /// Its last read in any zone, and which that was.
  Time last_read;
  /// The first of the reads_elsewhere.
  Time first_elsewhere;
  /// The timer that counts for this slot, or kNever. A slot's next tag may use it.
  Time timer_due = kNever;
  Strengths strengths;
  Rhythm rhythm;
  Reversal reversal;
  /// Those of its zone that have read it during this stay.
  AntennaSet antennas = 0;
  /// Those of last_zone that read it at the very time of last_read.
  AntennaSet last_antennas = 0;
  PlaceId last_zone = PlaceId::kNowhere;
  /// The zone that it moved here from.
  PlaceId previous = PlaceId::kNowhere;
  /// For how long another zone has been reading it better than its own. It stops once that counts.
  std::uint16_t led_for_ms = 0;
  /// By other zones, since last_at_home. It stops at 255.
  std::uint8_t reads_elsewhere = 0;
  State state : 2 = State::kGone;
  /// One of those was by a zone that had not heard it before.
  bool heard_anew : 1 = false;
  /// It left `previous` during an unusual gap in that zone's reads.
  bool previous_fell_silent : 1 = false;
  bool read_again : 1 = false;
  /// Its zone is known from before a restart, but not how well that zone reads it.
  bool unweighed : 1 = false;

  PlaceId home() const { return strengths.home(); }
  /// Its arrival has been given, and its departure has not.
  bool isReported() const { return state == State::kPresent || state == State::kPlaced; }
  bool seenOnce() const { return !read_again && state != State::kPlaced; }
  void forgetRivalReads() {
    reads_elsewhere = 0;
    heard_anew = false;
    led_for_ms = 0;
    reversal = {};
  }
};
static_assert(sizeof(ZoneTag) <= 112);

}  // namespace edge::cleaning
