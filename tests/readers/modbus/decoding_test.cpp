#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/random.h"
#include "readers/modbus/options.h"
#include "tests/support/support.h"

namespace edge::readers::modbus {
namespace {

Point sensorWith(const std::string& keys) {
  const Setting site = Setting::parse("bus = { address = 'plc', sensors.s = { " + keys + " } }");
  return Options::parse(site["bus"]).points.at(0);
}

std::optional<double> decodedAs(const std::string& keys, std::vector<std::uint16_t> registers) {
  return sensorWith("reference = 40001, " + keys).format.decode(registers);
}

TEST_CASE("each way of writing a Modbus address gives the same place") {
  for (const char* keys :
       {"reference = 40108", "reference = '400108'", "table = 'holding', number = 108",
        "table = 'holding', address = 0x6B"}) {
    CHECK(sensorWith(std::string("type = 'int16', ") + keys).place.text() ==
          "unit 1, holding register 40108 (address 107)");
  }
  CHECK(sensorWith("reference = '00001'").place.text() == "unit 1, coil 00001 (address 0)");
  CHECK(sensorWith("reference = 365536, type = 'int16'").place.address == 65535);
}

TEST_CASE("a Modbus address that may be off is refused") {
  for (const auto& row : std::vector<std::pair<std::string, std::string>>{
           {"reference = 40000", "references count from 40001"},
           {"reference = 17", "must be five or six digits"},
           {"reference = 20001", "must be five or six digits"},
           {"reference = 465537", "past the end"},
           {"reference = 30001, table = 'holding'", "is not the table of the reference"},
           {"address = 1", "needs a table"},
           {"table = 'input', address = 1, number = 2", "needs one of"},
           {"table = 'holding', number = 0", "number"},
           {"table = 'holding', address = 40001", "that address, write reference = 440002"},
           {"reference = 465536, type = 'int32'", "runs past the last register"},
           {"reference = 40001", "type"},
           {"reference = 40001, type = 'int16', no_reading = 65536", "no_reading"}}) {
    const std::string error = test::errorOf([&] { sensorWith(row.first); });
    CHECK_MESSAGE(error.find(row.second) != std::string::npos, error);
  }
}

TEST_CASE("Modbus values are scaled without binary noise, and marks are no reading") {
  CHECK(decodedAs("type = 'int16', scale = 0.1", {0xFFFD}) == -0.3);
  CHECK(decodedAs("type = 'uint16', scale = 0.01, offset = -273.15", {27316}) == 0.01);
  CHECK(decodedAs("type = 'uint16', order = 'BA'", {0x0100}) == 1);
  CHECK(decodedAs("type = 'float32'", {0x47F1, 0x2000}) == 123456);
  CHECK(decodedAs("type = 'float32'", {0x41AA, 0x6666}) == 21.3);
  CHECK(decodedAs("type = 'float16'", {0xC500}) == -5);
  CHECK(decodedAs("type = 'float16'", {0x0001}) == 0x1p-24);
  CHECK(!decodedAs("type = 'float32'", {0x7FC0, 0}));
  CHECK(!decodedAs("type = 'float16'", {0x7C00}));
  CHECK(!decodedAs("type = 'float32', no_reading = -999", {0xC479, 0xC000}));
  CHECK(!decodedAs("type = 'int16', scale = 0.1, no_reading = [-32768, 0x7FFF]", {0x8000}));
  CHECK(!decodedAs("type = 'int32', order = 'CDAB', no_reading = 0x80000000", {0, 0x8000}));
}

/// Lays out the bytes A, B, C... of a number, most significant first, as `order` spells them.
std::vector<std::uint16_t> registersOf(std::uint64_t bits, std::string_view order) {
  std::vector<std::uint16_t> registers(order.size() / 2);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto byte = bits >> (8 * (order.size() - 1 - static_cast<std::size_t>(order[i] - 'A')));
    registers[i / 2] |= static_cast<std::uint16_t>((byte & 0xFF) << (i % 2 == 0 ? 8 : 0));
  }
  return registers;
}

TEST_CASE("every Modbus type is read in every order") {
  Random random(3);
  for (const std::string_view order : {"AB", "BA", "ABCD", "BADC", "CDAB", "DCBA", "ABCDEFGH",
                                       "BADCFEHG", "GHEFCDAB", "HGFEDCBA"}) {
    const std::size_t size = order.size() * 8;
    const auto decoded = [&](std::string_view type, std::uint64_t bits) {
      return decodedAs(fmt::format("type = '{}{}', order = '{}'", type, size, order),
                       registersOf(bits, order))
          .value();
    };
    for (int round = 0; round < 10; ++round) {
      const std::uint64_t whole = random.next() >> (64 - size);
      CHECK(decoded("uint", whole) == static_cast<double>(whole));
      CHECK(decoded("int", 0 - (whole >> 1)) == -static_cast<double>(whole >> 1));
      const double real = random.between(-1e6, 1e6);
      const auto single = static_cast<float>(real);
      if (size == 64) CHECK(decoded("float", std::bit_cast<std::uint64_t>(real)) == real);
      if (size != 32) continue;
      CHECK(static_cast<float>(decoded("float", std::bit_cast<std::uint32_t>(single))) == single);
    }
  }
}

}  // namespace
}  // namespace edge::readers::modbus
