#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "readers/modbus/place.h"

namespace edge::readers::modbus {

/// A read of `count` bits or registers, or the write of one coil.
struct Request {
  Place first;
  int count = 1;
  std::optional<bool> write;
};

struct Reply {
  enum class Outcome : std::uint8_t {
    kDone,
    /// The unit says that it has no such address, or takes no such count.
    kNoSuchPlace,
    /// The unit refuses for another reason.
    kRefused,
    /// Nothing came that answers this request, so the answer may yet come.
    kUnanswered,
  };

  Outcome outcome = Outcome::kDone;
  /// One for each register or bit that was read.
  std::vector<std::uint16_t> values;
  /// Unless it was done.
  std::string cause;
};

}  // namespace edge::readers::modbus
