#include "readers/modbus/point_reporter.h"

#include <fmt/core.h>

namespace edge::readers::modbus {

void PointReporter::onValues(const Point& point, std::span<const std::uint16_t> values, Time now) {
  const std::optional<double> value = point.format.decode(values);
  setFault(point, value ? "" : "it says that it has no reading", now);
  if (!value) return;
  if (point.role == Point::Role::kSensor) {
    reporter_.report().others.emplace_back(Reading{now, point.name, *value});
  } else if (point.role == Point::Role::kInput) {
    reporter_.inputFound(now, point.port, *value != 0);
  }
}

void PointReporter::onFault(const Point& point, const std::string& cause, Time now) {
  setFault(point, cause, now);
}

void PointReporter::setFault(const Point& point, const std::string& fault, Time now) {
  const auto [known, is_first] = faults_.try_emplace(&point, fault);
  if (!is_first && known->second == fault) return;
  known->second = fault;
  // An output may share its number with an input, whose name it would then take.
  const std::string source =
      point.role == Point::Role::kOutput ? point.name + ":output" : point.name;
  reporter_.report().others.emplace_back(
      Health{now, source, fault.empty() ? Health::kUp : Health::kDown, fault});
  if (!fault.empty()) {
    reporter_.warn(now, fmt::format("{} is down: {}", source, fault));
  } else if (!is_first) {
    reporter_.warn(now, fmt::format("{} is back", source));
  }
}

}  // namespace edge::readers::modbus
