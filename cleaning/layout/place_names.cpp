#include "cleaning/layout/place_names.h"

namespace edge::cleaning {

PlaceNames::PlaceNames(const Layout& layout) : current_count_(layout.places().size()) {
  for (const Place& place : layout.places()) {
    idOf(size() < layout.zones().size() ? Kind::kZone : Kind::kPortal, place.name);
  }
}

PlaceId PlaceNames::idOf(Kind kind, std::string_view name) {
  std::pair key(kind, std::string(name));
  if (const auto found = ids_.find(key); found != ids_.end()) return found->second;
  const auto id = static_cast<PlaceId>(size());
  if (id == PlaceId::kNowhere) throw Error("the stored state names too many zones and portals");
  places_.push_back({kind, Value::ofText(name)});
  ids_.emplace(std::move(key), id);
  return id;
}

void PlaceNames::forgetRetired() {
  places_.resize(current_count_);
  std::erase_if(ids_, [&](const auto& entry) { return isRetired(entry.second); });
}

}  // namespace edge::cleaning
