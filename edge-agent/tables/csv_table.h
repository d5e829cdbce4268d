#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

#include "core/calendar.h"
#include "core/schema.h"
#include "core/table_change.h"

namespace edge::tables {

inline constexpr std::size_t kLargestCsvFile = std::size_t{32} << 20;
/// Rows times the table's columns, and the items of lists.
inline constexpr std::size_t kMostCsvValues = 2'000'000;

/// A table whose rows are in a CSV file.
struct CsvTable {
  std::filesystem::path file;
  Schema schema;
  /// The positions of the columns of its key, if it has one.
  std::vector<std::size_t> key;
  /// For times without a zone.
  Calendar calendar;

  /// The change that makes the table hold just the file's rows. Its time is kLongAgo, so a pipeline
  /// applies it at its own present. Throws Error, with the file and line.
  TableChange read() const;
  /// The same, for what the file holds.
  TableChange parse(std::string_view text) const;
};

}  // namespace edge::tables
