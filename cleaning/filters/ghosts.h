#pragma once

#include <vector>

#include "cleaning/filters/recent_tags.h"
#include "cleaning/layout/layout.h"
#include "cleaning/silence_timers.h"
#include "core/counters.h"

namespace edge::cleaning {

/// Drops ghost reads: a strong tag's reply with one bit wrong, which looks like a new tag. The
/// first read of such an EPC is withheld for a second, and passed on late if the tag proves real.
class Ghosts {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    /// True when there is other reason to believe in the tag.
    virtual bool isKnown(const Epc& epc) = 0;
    /// A withheld read was no ghost.
    virtual void onCleared(const Read& read, const AntennaRole& role) = 0;
  };

  Ghosts(const SilenceTimers& clock, Owner& owner, Counters& counters);

  /// False when the read is withheld.
  bool admit(const Read& read, const AntennaRole& role) {
    RecentTags::Entry* entry = recent_.find(read.epc, read.time);
    if (entry == nullptr) return admitNew(read, role);
    if (entry->suspect) [[unlikely]] {
      entry->suspect = false;
      clear(read.epc);
    }
    recent_.note(*entry, read);
    return true;
  }
  void prefetch(const Epc& epc) const { recent_.prefetch(epc); }

  Time nextDeadline() const { return withheld_.empty() ? kNever : withheld_.front().due; }
  /// Decides the oldest withheld read.
  void onDeadline();
  void flush();

 private:
  struct Withheld {
    Read read;
    AntennaRole role;
    Time due;
  };

  bool admitNew(const Read& read, const AntennaRole& role);
  /// Passes on the tag's withheld read. False when it has none.
  bool clear(const Epc& epc);
  bool looksLikeGhost(const Read& read, int least_twin_reads);
  bool isInRunOfSerials(const Read& read);

  const SilenceTimers& clock_;
  Owner& owner_;
  Counter& dropped_;
  RecentTags recent_;
  /// Oldest first. It never outgrows its first capacity.
  std::vector<Withheld> withheld_;
};

}  // namespace edge::cleaning
