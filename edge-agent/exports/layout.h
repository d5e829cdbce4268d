#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "edge-agent/csv/sheet.h"
#include "edge-agent/exports/context.h"

namespace edge::exports {

/// A field of a stream, and where a file has it.
struct Column {
  Field field;
  std::optional<std::size_t> place;
};

/// Which stream the rows of an export belong to, and which column holds what.
struct Layout {
  /// Throws Error, with `path` and the line, naming the option that would settle it.
  static Layout of(const std::string& path, std::string_view text, const Context& context);

  csv::Sheet sheet;
  StreamId stream{};
  /// Each column holds the readings of the sensor that its field is named after.
  bool has_sensor_columns = false;
  std::optional<std::size_t> time;
  /// Goes before `time` where that is only a time of day.
  std::optional<std::size_t> date;
  /// In the order of the stream's fields.
  std::vector<Column> columns;
};

}  // namespace edge::exports
