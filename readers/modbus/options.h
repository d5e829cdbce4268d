#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "core/settings.h"
#include "net/serial.h"
#include "net/tcp_address.h"
#include "readers/modbus/number_format.h"
#include "readers/modbus/place.h"

namespace edge::readers::modbus {

/// Something that is polled. An output is too, to see that it is still as it was set.
struct Point {
  enum class Role : std::uint8_t { kSensor, kInput, kOutput };

  Role role = Role::kSensor;
  /// A sensor's name, or "plc:1" for a port.
  std::string name;
  std::uint16_t port = 0;
  Place place;
  Duration poll{};
  NumberFormat format;

  /// The address after its last.
  int end() const { return place.address + format.words; }
};

/// How far reads may be merged.
struct ReadLimits {
  /// In registers. The protocol allows no more than this; as many bytes may be read of bits.
  int longest = 125;
  /// The registers or bits in a row that may be read without being wanted.
  int widest_gap = 16;
};

/// One `[readers.NAME]` with `driver = "modbus"`.
struct Options {
  /// Throws Error.
  static Options parse(const Setting& table);

  bool isSerial() const { return std::holds_alternative<net::SerialSettings>(line); }
  /// The address or the device.
  std::string lineText() const;
  /// Null when there is none.
  const Point* findPort(Point::Role role, std::uint16_t port) const;

  std::variant<net::TcpAddress, net::SerialSettings> line;
  Duration timeout = 500ms;
  ReadLimits limits;
  std::vector<Point> points;
};

}  // namespace edge::readers::modbus
