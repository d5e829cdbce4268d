#pragma once

#include <map>

#include "cleaning/portals/visit.h"
#include "core/archive.h"

namespace edge::cleaning {

/// What a portal knew, before a restart, of the tags that it has not heard since. A tag that is
/// still there goes on as if the time between had not been, so it neither appears nor passes anew.
class PausedVisits {
 public:
  bool empty() const { return paused_.empty(); }

  /// Writes a visit as it stands at `now`. What was undecided is never decided: the reads after a
  /// snapshot are lost, and half a trace may look like a pass that was not.
  static void save(ArchiveWriter& archive, const Visit& visit, Time now);
  void save(ArchiveWriter& archive) const;
  /// Takes all that is left of `archive`.
  void restore(ArchiveReader& archive, bool wired_the_same);

  void recallSighting(const Epc& epc, Time now);
  void recall(const Pass& pass, Time now);

  /// Adds what was known to `fresh`, the new visit of a tag that is read at `time`.
  void resume(Visit& fresh, Time time, Time listening_since);
  /// Forgets them all once the portal has listened for as long as it remembers any tag.
  void expire(Duration listened);

 private:
  struct Paused {
    Visit visit;
    /// When it was last known to be so.
    Time at;

    static void archive(auto& self, auto& archive) { archive(self.visit, self.at); }
  };

  Paused& entryFor(const Epc& epc, Time now);

  std::map<Epc, Paused> paused_;
  std::size_t tidy_at_size_ = 0;
};

}  // namespace edge::cleaning
