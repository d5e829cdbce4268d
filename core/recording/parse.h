#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "core/catalog.h"
#include "core/observation.h"
#include "core/reader_names.h"

namespace edge::recording {

inline constexpr std::size_t kLongestLine = std::size_t{16} << 20;

using Line = std::variant<Read, Observation>;

/// Parses one line of a recording, adding a new reader to `readers`. Fields that the stream does
/// not have are ignored. Throws Error, without a location.
Line parseLine(std::string_view line, const Catalog& catalog, ReaderNames& readers);

/// One JSON object, within the limits of a line on nesting and keys. Throws Error.
Value parseObject(std::string_view text);

/// Reads `op`, `where` and `rows` as a `table` line has them. The time is kLongAgo. Throws Error.
TableChange tableChangeFrom(const Value& object, std::string table);

inline Time timeOf(const Line& line) {
  const auto* read = std::get_if<Read>(&line);
  return read != nullptr ? read->time : edge::timeOf(std::get<Observation>(line));
}

}  // namespace edge::recording
