#pragma once

#include <string_view>

#include "core/message.h"
#include "core/reader_names.h"
#include "core/time.h"

namespace edge {

/// A lamp, gate or horn is to be switched.
struct OutputChange {
  std::string_view name;
  Port port;
  bool state = false;
  /// What the port is set to: the opposite of `state` where the wiring is active-low.
  bool level = false;
};

/// Takes all that leaves the pipeline. Times are UTC.
class Results {
 public:
  virtual ~Results() = default;

  virtual void onMessage(Time time, Message message) = 0;
  virtual void onOutput(Time time, const OutputChange& change) = 0;
  /// One line about a fault that the pipeline went on from.
  virtual void onProblem(std::string_view line) = 0;
};

}  // namespace edge
