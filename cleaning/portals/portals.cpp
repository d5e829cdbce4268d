#include "cleaning/portals/portals.h"

#include <algorithm>

#include "cleaning/portals/bench.h"
#include "cleaning/portals/passage.h"
#include "cleaning/state/arrears.h"

namespace edge::cleaning {

Portals::Portals(const Layout& layout, const Portal::Context& context) : layout_(layout) {
  for (const PortalSpec& spec : layout.portals()) {
    if (spec.close_after) {
      portals_.push_back(std::make_unique<Bench>(spec, context));
    } else {
      auto passage = std::make_unique<Passage>(spec, context, passages_);
      passages_.push_back(passage.get());
      portals_.push_back(std::move(passage));
    }
  }
}

void Portals::onInput(const Input& input) {
  for (const PortalSpec& spec : layout_.portals()) {
    if (spec.trigger != Port{input.reader, input.port}) continue;
    (*this)[spec.place].onTrigger(input.time, input.state == spec.trigger_state);
  }
}

void Portals::flush() {
  for (const auto& portal : portals_) portal->flush();
}

Time Portals::undecidedSince(const Epc& epc) const {
  Time earliest = kNever;
  for (const auto& portal : portals_) earliest = std::min(earliest, portal->undecidedSince(epc));
  return earliest;
}

void Portals::save(ArchiveWriter& archive) const {
  archive(portals_.size());
  for (const PortalSpec& spec : layout_.portals()) {
    const Portal& portal = *portals_[layout_.portalIndex(spec.place)];
    archive(spec.place, spec.close_after.has_value(), portal.openLoads());
    archive.section([&](ArchiveWriter& section) { portal.save(section); });
  }
}

void Portals::restore(ArchiveReader& archive, const SavedSite& site, Arrears& arrears) {
  for (std::size_t left = archive.count(); left > 0; --left) {
    const auto [saved, was_bench] = archive.next<std::pair<PlaceId, bool>>();
    for (Load& load : archive.next<std::vector<Load>>()) {
      load.portal = site.translate(saved);
      arrears.owe(std::move(load));
    }
    ArchiveReader section = archive.section();
    const PlaceId place = site.surviving(saved);
    if (place == PlaceId::kNowhere || layout_.portal(place).close_after.has_value() != was_bench)
      continue;
    (*this)[place].restore(section, site.isWiredTheSame(saved));
  }
}

void Portals::resume() {
  for (const auto& portal : portals_) portal->resume();
}

}  // namespace edge::cleaning
