#include "readers/modbus/place.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/epc/identifier.h"
#include "core/ids.h"

namespace edge::readers::modbus {
namespace {

/// What a reference into each Table begins with.
constexpr std::string_view kFirstDigits = "0143";
constexpr std::array<std::string_view, 4> kTableNames{"coil", "discrete input", "holding register",
                                                      "input register"};
constexpr int kShortReferenceSpan = 10'000;

void readReference(const Setting& given, Place& place) {
  const std::string digits =
      given.isText() ? given.text() : std::to_string(given.integer(0, 999'999));
  const std::size_t table = digits.empty() ? std::string_view::npos : kFirstDigits.find(digits[0]);
  if (digits.size() < 5 || digits.size() > 6 || !epc::isDigits(digits) ||
      table == std::string_view::npos) {
    given.fail(
        "must be five or six digits that begin with 0 (a coil, in quotes: \"00001\"), 1, 3 or 4; "
        "for any other number, give table with address (from 0) or number (from 1)");
  }
  const auto number = static_cast<int>(epc::valueOfDigits(digits.substr(1)));
  if (number == 0) {
    given.fail(fmt::format(
        "references count from {}1; if the manual counts from 0, give table and address instead",
        digits.substr(0, digits.size() - 1)));
  }
  if (number > kTableSize) given.fail("is past the end of its table");
  place.table = static_cast<Table>(table);
  place.address = number - 1;
}

void readPosition(const Setting& given, int first, Place& place) {
  const auto position = static_cast<int>(given.integer(first, kTableSize - 1 + first));
  place.address = position - first;
  const char digit = kFirstDigits[indexOf(place.table)];
  if (digit == '0' || position / kShortReferenceSpan != digit - '0') return;
  given.fail(fmt::format(
      "{0} looks like a reference. If it is one, write reference = {0}; if the device really has "
      "that {1}, write reference = {2}{3:05}",
      position, given.name(), digit, place.address + 1));
}

}  // namespace

Place Place::from(const Setting& point, std::uint8_t unit) {
  const Setting reference = point["reference"];
  const Setting address = point["address"];
  const Setting number = point["number"];
  const Setting table = point["table"];
  if (std::ranges::count(std::array{!reference, !address, !number}, false) != 1) {
    point.fail(
        "needs one of reference (such as 40001), address (counted from 0) and number (from 1)");
  }
  Place place{.unit = unit};
  if (table) {
    place.table = static_cast<Table>(table.choice({"coil", "discrete", "holding", "input"}));
  } else if (!reference) {
    point.fail(R"(needs a table: "holding", "input", "coil" or "discrete")");
  }
  if (reference) {
    const Table stated = place.table;
    readReference(reference, place);
    if (table && stated != place.table) table.fail("is not the table of the reference");
  } else {
    readPosition(address ? address : number, address ? 0 : 1, place);
  }
  return place;
}

std::string Place::text() const {
  return fmt::format("unit {}, {} {}{:0{}} (address {})", unit, kTableNames.at(indexOf(table)),
                     kFirstDigits[indexOf(table)], address + 1,
                     address + 1 < kShortReferenceSpan ? 4 : 5, address);
}

}  // namespace edge::readers::modbus
