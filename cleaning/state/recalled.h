#pragma once

#include <string>
#include <variant>

#include "cleaning/layout/place_names.h"
#include "cleaning/output/findings.h"
#include "cleaning/sensors/sample.h"
#include "core/event.h"

namespace edge::cleaning {

struct RecalledSighting {
  Epc epc;
  PlaceId portal{};
  Time start;
};

struct RecalledSample {
  std::string sensor;
  SensorSample sample;
};

/// The monostate is for a stream that tells cleaning nothing.
using Recalled = std::variant<std::monostate, Movement, Load, RecalledSighting, RecalledSample>;

/// The finding that the Emitter made `event` from. Places go by the names in its fields, as the
/// site may have changed since. Throws Error when it lacks a field that all such events have.
Recalled findingBehind(const Event& event, PlaceNames& names);

}  // namespace edge::cleaning
