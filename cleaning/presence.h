#pragma once

#include <cstdint>

#include "core/epc/epc.h"
#include "core/ids.h"
#include "core/time.h"

namespace edge::cleaning {

/// A tag that is in a zone now.
struct Presence {
  enum class Basis : std::uint8_t {
    kRead,
    /// A portal put it there.
    kPlaced,
    /// It is packed in something that is there.
    kInferred,
  };

  Epc epc;
  PlaceId zone{};
  Basis basis = Basis::kRead;
  Time since;
  /// Only for kRead.
  Time last_read;
};

}  // namespace edge::cleaning
