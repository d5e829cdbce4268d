#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/schema.h"
#include "core/value.h"

/// Pieces of Flink SQL. Times and durations are BIGINT microseconds there, as Flink's own time
/// attributes stop at milliseconds. An EPC is its spelling, and a list is its JSON text.
namespace edge::rules::flink {

using Sql = std::string;

/// Flink's intervals have three digits for days.
inline constexpr Duration kLongestInterval = std::chrono::days(999);

/// Thrown for what Flink cannot do exactly as we do.
struct Refusal {
  Location where;
  std::string why;
};

/// Throws a Refusal that says "WHAT does not translate".
[[noreturn]] void refuse(const Location& where, std::string_view what);

/// The names that the translation makes up have a `$`, so users' names must not.
void checkName(std::string_view name, const Location& where);

Sql backticked(std::string_view name);
Sql joined(const std::vector<Sql>& parts, std::string_view separator = ", ");
/// TRUE for no terms.
Sql allOf(const std::vector<Sql>& terms);

bool translates(Type type);
std::string_view sqlType(Type type);
Sql nullOf(Type type);

Sql textLiteral(std::string_view text);
Sql integerLiteral(std::int64_t number);
Sql realLiteral(double number);
/// Rounded up to a millisecond. Refuses what is well over kLongestInterval.
Sql intervalLiteral(Duration duration);

/// A REAL as the nearest integer, with halves away from zero.
Sql roundedWhole(const Sql& real);
/// A DECIMAL as an integer, a time or a duration; NULL when it is out of that type's range.
Sql narrowed(const Sql& decimal, Type type);

/// Between a value and the text of a line's field, or a sink's column.
Sql fromLine(const Sql& text, Type type);
Sql toSink(const Sql& value, Type type);
std::string_view sinkType(Type type);

}  // namespace edge::rules::flink
