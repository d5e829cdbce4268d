#pragma once

#include "core/calendar.h"
#include "transport/epcis/identifiers.h"
#include "transport/epcis/namespaces.h"

namespace edge::epcis {

/// All that differs from site to site in how an event is written.
struct Dialect {
  Identifiers identifiers;
  Namespaces namespaces;
  const Calendar& calendar;
};

}  // namespace edge::epcis
