#include "readers/modbus/options.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/epc/identifier.h"

namespace edge::readers::modbus {
namespace {

using Role = Point::Role;

constexpr std::uint16_t kModbusPort = 502;
constexpr unsigned kUsualBaud = 9600;
constexpr std::size_t kMostPoints = 4096;
constexpr Duration kUsualPoll = 1s;
/// A carton breaks a beam for some hundreds of milliseconds.
constexpr Duration kUsualInputPoll = 50ms;

Duration pollIn(const Setting& given, Duration otherwise) {
  return given ? given.duration(10ms, 24h) : otherwise;
}

void readLine(const Setting& table, Options& options) {
  if (!table["address"] == !table["device"]) {
    table.fail("needs either an address (Modbus TCP) or a device (Modbus RTU)");
  }
  if (table["device"]) {
    const auto serial = net::SerialSettings::from(table, kUsualBaud);
    if (serial.data_bits != 8) table["data_bits"].fail("must be 8 for Modbus RTU");
    options.line = serial;
    return;
  }
  for (const std::string_view key : net::SerialSettings::kKeys) {
    if (table[key]) table[key].fail("is for a serial device, not for an address");
  }
  options.line = table["address"].parsedBy(
      [](const std::string& text) { return net::TcpAddress::parse(text, kModbusPort); });
}

/// Reads the tables `sensors`, `inputs` and `outputs`.
class PointReader {
 public:
  PointReader(const Setting& reader, Options& options)
      : reader_(reader),
        options_(options),
        unit_(unitIn(reader["unit_id"], 1)),
        poll_(pollIn(reader["poll"], kUsualPoll)),
        input_poll_(pollIn(reader["input_poll"], kUsualInputPoll)) {}

  void addSensor(const Setting& table) {
    // Sensor cleaning reads `unit`.
    table.allowOnly({"poll", "unit"}, {Place::kKeys, NumberFormat::kKeys});
    Point point{
        .name = table.name(), .place = placeIn(table), .poll = pollIn(table["poll"], poll_)};
    if (!holdsBits(point.place.table)) {
      point.format = NumberFormat::from(table);
    } else {
      for (const std::string_view key : NumberFormat::kKeys) {
        if (table[key]) table[key].fail("is for a register; a single bit reads as 0 or 1");
      }
    }
    if (point.end() > kTableSize) table.fail("runs past the last register");
    if (point.format.words > options_.limits.longest) table.fail("is longer than max_read");
    add(table, std::move(point));
  }

  void addInput(const Setting& table) {
    table.allowOnly({"poll"}, {Place::kKeys});
    Point point = portIn(table, Role::kInput, pollIn(table["poll"], input_poll_));
    if (!holdsBits(point.place.table)) table.fail("must be a coil or a discrete input");
    add(table, std::move(point));
  }

  void addOutput(const Setting& table) {
    table.allowOnly({}, {Place::kKeys});
    Point point = portIn(table, Role::kOutput, poll_);
    if (point.place.table != Table::kCoil) table.fail("must be a coil");
    for (const Point& other : options_.points) {
      if (other.role == Role::kOutput && other.place == point.place) {
        table.fail(fmt::format("is the same coil as output {}", other.port));
      }
    }
    add(table, std::move(point));
  }

 private:
  std::uint8_t unitIn(const Setting& given, std::uint8_t otherwise) const {
    if (!given) return otherwise;
    const auto unit = options_.isSerial() ? given.integer(1, 247) : given.integer(0, 255);
    if (unit > 247 && unit < 255) given.fail("is reserved; use 0 to 247, or 255");
    return static_cast<std::uint8_t>(unit);
  }

  Place placeIn(const Setting& table) const {
    return Place::from(table, unitIn(table["unit_id"], unit_));
  }

  Point portIn(const Setting& table, Role role, Duration poll) const {
    const auto port = epc::toInteger(table.name());
    if (!port || *port < 1 || *port > 0xFFFF) table.fail("must be named by a port number, from 1");
    return {.role = role,
            .name = fmt::format("{}:{}", reader_.name(), *port),
            .port = static_cast<std::uint16_t>(*port),
            .place = placeIn(table),
            .poll = poll};
  }

  void add(const Setting& table, Point point) {
    if (options_.points.size() == kMostPoints) {
      table.fail(fmt::format("a bus may have at most {} sensors and ports", kMostPoints));
    }
    options_.points.push_back(std::move(point));
  }

  const Setting& reader_;
  Options& options_;
  std::uint8_t unit_;
  Duration poll_;
  Duration input_poll_;
};

}  // namespace

Options Options::parse(const Setting& table) {
  table.allowOnly({"driver", "address", "unit_id", "poll", "input_poll", "timeout", "max_read",
                   "max_gap", "sensors", "inputs", "outputs"},
                  {net::SerialSettings::kKeys});
  Options options;
  readLine(table, options);
  if (const Setting given = table["timeout"]) options.timeout = given.duration(20ms, 10s);
  ReadLimits& limits = options.limits;
  if (const Setting given = table["max_read"]) {
    limits.longest = static_cast<int>(given.integer(1, limits.longest));
  }
  if (const Setting given = table["max_gap"]) {
    limits.widest_gap = static_cast<int>(given.integer(0, ReadLimits().longest));
  }
  PointReader points(table, options);
  for (const Setting& sensor : table["sensors"].namedEntries()) points.addSensor(sensor);
  for (const Setting& input : table["inputs"].entries()) points.addInput(input);
  for (const Setting& output : table["outputs"].entries()) points.addOutput(output);
  if (options.points.empty()) table.fail("has no sensors, inputs or outputs to poll");
  return options;
}

std::string Options::lineText() const {
  return isSerial() ? std::get<net::SerialSettings>(line).device.string()
                    : std::get<net::TcpAddress>(line).text();
}

const Point* Options::findPort(Role role, std::uint16_t port) const {
  const auto found = std::ranges::find_if(
      points, [&](const Point& point) { return point.role == role && point.port == port; });
  return found == points.end() ? nullptr : &*found;
}

}  // namespace edge::readers::modbus
