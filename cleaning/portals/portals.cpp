#include "cleaning/portals/portals.h"

#include <algorithm>

#include "cleaning/portals/bench.h"
#include "cleaning/portals/passage.h"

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

}  // namespace edge::cleaning
