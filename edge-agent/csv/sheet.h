#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "edge-agent/csv/records.h"

namespace edge::csv {

/// "Ship Notice" and "ship-notice" both give ship_notice.
std::string headingKey(std::string_view heading);

/// CSV text whose delimiter and header are known. Its Errors have no location.
struct Sheet {
  /// Reports often have a title and settings above the header.
  static constexpr int kMostRowsAboveHeader = 100;

  using Row = std::vector<std::string>;

  /// With the first row, and the delimiter, for whose headings `score` is highest. Throws Error
  /// when there is no row at all.
  static Sheet withLikeliestHeader(std::string_view text,
                                   const std::function<std::ptrdiff_t(const Row&)>& score);
  /// With no header: it begins at the first row for which `is_data` holds. Throws Error if none.
  static Sheet fromFirstData(std::string_view text, const std::function<bool(const Row&)>& is_data);

  /// Calls `take` for each row below the header, except copies of the header, as where two files
  /// were joined. `on_fault` gets what `take` throws, and rows that cannot be split.
  void forEachRow(const std::function<void(const Records&)>& take,
                  const std::function<void(const Records&, const Error&)>& on_fault) const;

  /// Throws Error for a row that is wider than the header, or ends before `last_place`.
  void checkWidth(const Row& row, std::size_t last_place) const;

  /// It outlives the sheet.
  std::string_view text;
  char delimiter = ',';
  /// The rows begin below it.
  int header_line = 0;
  /// Each a headingKey().
  Row headings;
};

}  // namespace edge::csv
