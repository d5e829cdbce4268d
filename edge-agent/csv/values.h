#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "core/schema.h"
#include "core/value.h"
#include "edge-agent/csv/sheet.h"
#include "edge-agent/csv/times.h"

namespace edge::csv {

/// Any spelling of an EPC, and also hex with `-` or `:` between its groups, or inside `b'...'`.
Epc parseEpc(std::string_view field);

/// Gives the fields of a sheet their types. Where a field alone is ambiguous, as 1,234 and
/// 02/03/2026 are, the rest of its column decides. It throws Error or Ambiguity, with no location.
class Values {
 public:
  /// `sheet` outlives it.
  Values(const Sheet& sheet, TimeRules times) : sheet_(sheet), times_(std::move(times)) {}

  /// `field` comes from the column at `place`. NULL when it is empty.
  Value read(std::string_view field, std::size_t place, Type type);
  Moment time(std::string_view field, std::size_t place);

 private:
  /// What the unambiguous fields of one column show.
  struct Habits {
    bool decimal_point = false;
    bool decimal_comma = false;
    bool day_first = false;
    bool month_first = false;
  };

  Value number(std::string_view field, std::size_t place, Kind kind);
  Value length(std::string_view field, std::size_t place);
  Value items(std::string_view field, std::size_t place, Kind item);
  char decimalMarkOf(std::size_t place);
  const Habits& habitsOf(std::size_t place);
  void survey();

  const Sheet& sheet_;
  TimeRules times_;
  /// Empty until a field needs them, as they take a pass over the sheet.
  std::vector<Habits> habits_;
};

}  // namespace edge::csv
