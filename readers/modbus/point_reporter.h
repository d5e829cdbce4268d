#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "readers/modbus/options.h"
#include "readers/reporter.h"

namespace edge::readers::modbus {

/// Turns what was read of each point into readings, inputs and changes of its health.
class PointReporter {
 public:
  explicit PointReporter(Reporter& reporter) : reporter_(reporter) {}

  /// `values` are the point's own registers, or its bit.
  void onValues(const Point& point, std::span<const std::uint16_t> values, Time now);
  /// It could not be read.
  void onFault(const Point& point, const std::string& cause, Time now);

 private:
  /// An empty `fault` is health.
  void setFault(const Point& point, const std::string& fault, Time now);

  Reporter& reporter_;
  std::map<const Point*, std::string> faults_;
};

}  // namespace edge::readers::modbus
