#include "cleaning/state/saved_site.h"

#include <string>

#include "core/overloaded.h"

namespace edge::cleaning {
namespace {

/// Bytes that are only ever compared. Empty for a retired place.
std::string wiringOf(PlaceId place, const Layout& layout, const ReaderNames& readers) {
  if (indexOf(place) >= layout.places().size()) return {};
  ArchiveWriter wiring;
  for (const Port port : layout.antennasOf(place)) wiring(readers[port.reader], port.number);
  if (!layout.isZone(place)) {
    const PortalSpec& portal = layout.portal(place);
    wiring(portal.outside, portal.trigger_state);
    if (portal.trigger) wiring(readers[portal.trigger->reader], portal.trigger->number);
  }
  return wiring.take();
}

Movement readMovement(ArchiveReader& archive) {
  switch (archive.next<std::uint8_t>()) {
    case 0:
      return archive.next<Arrival>();
    case 1:
      return archive.next<Departure>();
    case 2:
      return archive.next<Pass>();
    default:
      ArchiveReader::failAsDamaged();
  }
}

}  // namespace

void SavedSite::save(ArchiveWriter& archive, const Layout& layout, const PlaceNames& names,
                     const ReaderNames& readers) {
  archive(names.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto place = static_cast<PlaceId>(index);
    const Value name = names.nameOf(place);
    archive(names.kindOf(place), name.text(), wiringOf(place, layout, readers));
  }
}

SavedSite::SavedSite(ArchiveReader& archive, const Layout& layout, PlaceNames& names,
                     const ReaderNames& readers)
    : names_(names), places_(archive.count()) {
  for (Fate& fate : places_) {
    const auto kind = archive.next<PlaceNames::Kind>();
    fate.now = names.idOf(kind, archive.next<std::string_view>());
    fate.wired_the_same = archive.next<std::string_view>() == wiringOf(fate.now, layout, readers);
  }
}

PlaceId SavedSite::translate(PlaceId saved) const {
  if (saved == PlaceId::kNowhere) return saved;
  if (indexOf(saved) >= places_.size()) ArchiveReader::failAsDamaged();
  return places_[indexOf(saved)].now;
}

std::vector<Movement> SavedSite::readMovements(ArchiveReader& archive) const {
  const auto update = [this](auto&... places) { ((places = translate(places)), ...); };
  std::vector<Movement> movements;
  for (std::size_t left = archive.count(); left > 0; --left) {
    std::visit(Overloaded{[&](Arrival& step) { update(step.zone, step.previous); },
                          [&](Departure& step) { update(step.zone, step.next); },
                          [&](Pass& step) { update(step.portal); }},
               movements.emplace_back(readMovement(archive)));
  }
  return movements;
}

void saveMovements(ArchiveWriter& archive, const std::vector<Movement>& movements) {
  archive(movements.size());
  for (const Movement& movement : movements) {
    std::visit([&](const auto& step) { archive(movement.index(), step); }, movement);
  }
}

}  // namespace edge::cleaning
