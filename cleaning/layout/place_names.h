#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cleaning/layout/layout.h"
#include "core/value.h"

namespace edge::cleaning {

/// The names of places, both ways. A snapshot or the journal may name a place that the site no
/// longer has. Such a *retired* place gets an id after the layout's, which is good only for events.
class PlaceNames {
 public:
  enum class Kind : std::uint8_t { kZone, kPortal };

  explicit PlaceNames(const Layout& layout);

  std::size_t size() const { return places_.size(); }
  /// NULL for kNowhere.
  Value nameOf(PlaceId place) const {
    return place == PlaceId::kNowhere ? Value() : places_[indexOf(place)].name;
  }
  Kind kindOf(PlaceId place) const { return places_[indexOf(place)].kind; }

  /// Throws Error when there are no ids left for retired places.
  PlaceId idOf(Kind kind, std::string_view name);

  bool isRetired(PlaceId place) const { return place != unlessRetired(place); }
  PlaceId unlessRetired(PlaceId place) const {
    return indexOf(place) < current_count_ ? place : PlaceId::kNowhere;
  }
  void forgetRetired();

 private:
  struct Entry {
    Kind kind;
    Value name;
  };

  std::vector<Entry> places_;
  std::map<std::pair<Kind, std::string>, PlaceId> ids_;
  std::size_t current_count_;
};

}  // namespace edge::cleaning
