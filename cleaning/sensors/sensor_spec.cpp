#include "cleaning/sensors/sensor_spec.h"

namespace edge::cleaning {
namespace {

constexpr double kLargestSetting = 1e15;
constexpr Duration kLongestSetting = 30 * 24h;

/// Probes report a broken wire as a value such as -999.
std::optional<double> absoluteZeroIn(std::string_view unit) {
  if (unit == "CEL") return -273.15;
  if (unit == "FAH") return -459.67;
  if (unit == "KEL") return 0;
  return std::nullopt;
}

double positiveIn(const Setting& given) {
  const double number = given.number(0, kLargestSetting);
  if (number == 0) given.fail("must be more than 0");
  return number;
}

Duration spanIn(const Setting& given) { return given.duration(1s, kLongestSetting); }

template <typename Limit>
SensorCheck<Limit> checkIn(const Setting& given, Limit (*limit_in)(const Setting&)) {
  if (!given) return {};
  if (given.isBoolean()) return {given.boolean(), std::nullopt};
  return {true, limit_in(given)};
}

void readRange(const Setting& table, SensorSpec& spec) {
  spec.min = absoluteZeroIn(spec.unit).value_or(spec.min);
  if (const auto given = table["min"]) spec.min = given.number(-kLargestSetting, kLargestSetting);
  if (const auto given = table["max"]) {
    spec.max = given.number(-kLargestSetting, kLargestSetting);
    if (spec.max <= spec.min) given.fail("must be more than min");
  }
}

void readShaping(const Setting& table, SensorSpec& spec) {
  if (const auto given = table["fill"]) {
    spec.fill = given.duration(1s, 24h);
    if (spec.interval && spec.fill < *spec.interval) given.fail("must be at least the interval");
    if (spec.stale.fixed && spec.fill > *spec.stale.fixed) {
      given.fail("must be at most stale_after, as a stale sensor is not filled in");
    }
  }
  if (const auto given = table["smooth"]) spec.smooth = spanIn(given);
  if (const auto given = table["deadband"]) spec.deadband = positiveIn(given);
  if (const auto given = table["heartbeat"]) {
    if (!table["deadband"]) given.fail("needs a deadband");
    spec.heartbeat = spanIn(given);
  }
}

/// `unit_at_reader` may be absent, and so may `table`.
SensorSpec readSensorSpec(const Setting& table, const Setting& unit_at_reader,
                          const Layout& layout) {
  table.allowOnly({"zone", "unit", "device_id", "min", "max", "spike", "stuck_after", "stale_after",
                   "interval", "fill", "smooth", "deadband", "heartbeat"});
  SensorSpec spec;
  if (const auto given = table["zone"]) spec.zone = layout.zoneNamed(given);
  if (unit_at_reader) spec.unit = unit_at_reader.text();
  if (const auto given = table["unit"]) {
    if (unit_at_reader && given.text() != spec.unit)
      given.fail("differs from the one at its reader");
    spec.unit = given.text();
  }
  if (const auto given = table["device_id"]) {
    spec.device_id = uriIn(given, "urn:epc:id:giai:0614141.77");
  }
  readRange(table, spec);
  spec.spike = checkIn(table["spike"], positiveIn);
  spec.stuck = checkIn(table["stuck_after"], spanIn);
  spec.stale = checkIn(table["stale_after"], spanIn);
  if (const auto given = table["interval"]) {
    spec.interval = given.duration(10ms, 24h);
    if (spec.stale.fixed && *spec.stale.fixed <= *spec.interval) {
      table["stale_after"].fail("must be longer than the interval");
    }
  }
  readShaping(table, spec);
  return spec;
}

}  // namespace

std::map<std::string, SensorSpec> readSensorSpecs(const Setting& site, const Layout& layout) {
  std::map<std::string, SensorSpec> specs;
  for (const Setting& reader : site["readers"].entries()) {
    for (const Setting& polled : reader["sensors"].namedEntries()) {
      if (specs.contains(polled.name())) polled.fail("another reader has a sensor of this name");
      specs[polled.name()] = readSensorSpec(site["sensors"][polled.name()], polled["unit"], layout);
    }
  }
  for (const Setting& table : site["sensors"].namedEntries()) {
    if (!specs.contains(table.name())) specs[table.name()] = readSensorSpec(table, {}, layout);
  }
  return specs;
}

}  // namespace edge::cleaning
