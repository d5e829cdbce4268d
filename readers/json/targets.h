#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "readers/messages/decoder.h"

namespace edge::readers::json {

/// A built-in stream that a mapping can feed.
struct Target {
  std::string_view stream;
  /// Besides `time`. The first `required` must have a value.
  std::span<const std::string_view> fields;
  std::size_t required = 0;
  /// Takes the values that are not NULL. Throws Error, naming the field.
  void (*add)(const Value& fields, DeviceTime stamp, messages::Batch& batch) = nullptr;
};

/// Null for any other name.
const Target* findTarget(std::string_view stream);

}  // namespace edge::readers::json
