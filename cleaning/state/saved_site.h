#pragma once

#include <vector>

#include "cleaning/layout/place_names.h"
#include "cleaning/output/findings.h"
#include "core/archive.h"

namespace edge::cleaning {

/// The places of the site at which a snapshot was taken, and what has become of each. The rest of
/// the snapshot has that site's PlaceIds, which mean nothing until they are translated here.
class SavedSite {
 public:
  static void save(ArchiveWriter& archive, const Layout& layout, const PlaceNames& names,
                   const ReaderNames& readers);
  SavedSite(ArchiveReader& archive, const Layout& layout, PlaceNames& names,
            const ReaderNames& readers);

  /// May be a retired place.
  PlaceId translate(PlaceId saved) const;
  /// kNowhere for a place that the site no longer has.
  PlaceId surviving(PlaceId saved) const { return names_.unlessRetired(translate(saved)); }
  /// It has the same antennas, sides and trigger, so what was learnt of its signals holds.
  bool isWiredTheSame(PlaceId saved) const { return places_.at(indexOf(saved)).wired_the_same; }

  /// What saveMovements() wrote, translated.
  std::vector<Movement> readMovements(ArchiveReader& archive) const;
  bool isAtRetiredPlace(const Movement& movement) const {
    return names_.isRetired(placeOf(movement));
  }

 private:
  struct Fate {
    PlaceId now = PlaceId::kNowhere;
    bool wired_the_same = false;
  };

  const PlaceNames& names_;
  /// By saved PlaceId.
  std::vector<Fate> places_;
};

void saveMovements(ArchiveWriter& archive, const std::vector<Movement>& movements);

}  // namespace edge::cleaning
