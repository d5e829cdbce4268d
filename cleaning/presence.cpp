// The part of Cleaner that says what is where.

#include "cleaning/presence.h"

#include "cleaning/stages.h"

namespace edge::cleaning {
namespace {

constexpr std::size_t kPresenceSlice = 16'384;

Presence presenceFrom(const ZoneTag& tag) {
  const bool placed = tag.state == ZoneTag::State::kPlaced;
  return {tag.epc, tag.home(), placed ? Presence::Basis::kPlaced : Presence::Basis::kRead,
          tag.arrived, tag.last_at_home};
}

Presence presenceFrom(const Item& item) {
  return {item.epc, item.inferred.zone, Presence::Basis::kInferred, item.inferred.arrived, {}};
}

}  // namespace

std::optional<Presence> Cleaner::presenceOf(const Epc& epc) const {
  if (const ZoneTag* tag = stages_->zones_.reportedStayOf(epc)) return presenceFrom(*tag);
  const Contents::Items& items = stages_->repair_.contents().items();
  const auto item = items.find(epc);
  if (item == items.end() || !item->second.inferred.isOpen()) return std::nullopt;
  return presenceFrom(item->second);
}

bool Cleaner::listPresent(std::size_t slice, std::vector<Presence>& found) const {
  const TagTable<ZoneTag>& tags = stages_->zones_.tags();
  const Contents::Items& items = stages_->repair_.contents().items();
  const std::size_t first = slice * kPresenceSlice;
  const std::size_t end = first + kPresenceSlice;

  for (std::size_t slot = first; slot < std::min<std::size_t>(end, tags.slotCount()); ++slot) {
    const ZoneTag& tag = tags[static_cast<Slot>(slot)];
    if (!tag.epc.empty() && tag.isReported()) found.push_back(presenceFrom(tag));
  }
  for (std::size_t bucket = first; bucket < std::min(end, items.bucket_count()); ++bucket) {
    for (auto at = items.begin(bucket); at != items.end(bucket); ++at) {
      if (at->second.inferred.isOpen() && stages_->zones_.reportedStayOf(at->first) == nullptr) {
        found.push_back(presenceFrom(at->second));
      }
    }
  }
  return end < std::max<std::size_t>(tags.slotCount(), items.bucket_count());
}

}  // namespace edge::cleaning
