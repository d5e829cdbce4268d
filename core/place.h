#pragma once

#include <string>

#include "core/error.h"

namespace edge {

/// A zone or a portal, as the outside world knows it. A PlaceId is a position in a list of these.
struct Place {
  std::string name;
  /// A URI, such as an SGLN; "" when the site file gives none.
  std::string location;
  Location location_where{};
};

}  // namespace edge
