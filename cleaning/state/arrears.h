#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cleaning/state/saved_site.h"

namespace edge::cleaning {

/// What a restored cleaner has decided, and does not know to have been reported. The snapshot
/// fills it, the journal strikes out what did get reported, and the rest is given at the start.
class Arrears {
 public:
  /// What is left to report of one tag.
  struct Settlement {
    /// Arrivals and departures alternate, from the last one that was reported.
    std::vector<Movement> due;
    /// Where the tag is after those, which may be kNowhere. None when only passes were at stake.
    std::optional<Arrival> stay;
  };

  /// A tag's first arrival or departure also tells where it was last reported to be.
  void owe(Movement movement);
  /// Notes a reported stay that no stage holds, as the departure that would end it. It is ignored
  /// when the tag's whereabouts are known, so the stages nearest the output go first.
  void noteStay(const Departure& ending);
  /// A load that has passes, and has not been reported itself.
  void owe(Load load);

  /// For the journal's events. `unheld` is for a movement that no stage can take in.
  void strikeOut(const Movement& reported, bool unheld);
  void strikeOut(const Load& reported);

  /// Each of these empties its part, in an order that is the same on every platform.
  std::optional<Settlement> takeTag(const PlaceNames& names);
  std::vector<Load> takeLoads();

  void save(ArchiveWriter& archive) const;
  void restore(ArchiveReader& archive, const SavedSite& site);

 private:
  struct Account {
    /// The departure that would end its reported stay. Its zone is kNowhere when there is none.
    std::optional<Departure> stay;
    /// In the order they happened.
    std::vector<Movement> owed;
  };

  void addToLoad(const Pass& pass);

  std::map<Epc, Account> accounts_;
  /// By id.
  std::map<std::string, Load> open_loads_;
  /// A pass that had to wait for another portal's verdict follows its own load.
  std::set<std::string> reported_loads_;
};

}  // namespace edge::cleaning
