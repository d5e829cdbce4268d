#include "rules/flink/sql.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "rules/limits.h"

namespace edge::rules::flink {
namespace {

constexpr std::string_view kSecondsFormat = "'yyyy-MM-dd''T''HH:mm:ss'";

/// The others mean something to the SQL client, which splits a script before Flink parses it.
bool standsForItself(char byte) {
  return byte >= ' ' && byte <= '~' && byte != ';' && byte != '\\';
}

/// The agent writes three or six decimals, and always Z.
Sql microsecondsOf(const Sql& text) {
  return fmt::format(
      "(UNIX_TIMESTAMP(SUBSTRING({0}, 1, 19), {1}) * 1000000 + "
      "CAST(RPAD(REPLACE(SUBSTRING({0}, 21), 'Z', ''), 6, '0') AS BIGINT))",
      text, kSecondsFormat);
}

Sql timeText(const Sql& time) {
  const Sql fraction = fmt::format("MOD(MOD({}, 1000000) + 1000000, 1000000)", time);
  return fmt::format(
      "FROM_UNIXTIME(({0} - {1}) / 1000000, {2}) || '.' || "
      "REGEXP_REPLACE(LPAD(CAST({1} AS STRING), 6, '0'), '000$', '') || 'Z'",
      time, fraction, kSecondsFormat);
}

}  // namespace

void refuse(const Location& where, std::string_view what) {
  throw Refusal{where, fmt::format("{} does not translate", what)};
}

void checkName(std::string_view name, const Location& where) {
  if (isPublishableName(name)) return;
  throw Refusal{where,
                fmt::format("the name {} must be at most 64 letters, digits, _ or -", quote(name))};
}

Sql backticked(std::string_view name) { return fmt::format("`{}`", name); }

Sql joined(const std::vector<Sql>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

Sql allOf(const std::vector<Sql>& terms) { return terms.empty() ? "TRUE" : joined(terms, " AND "); }

bool translates(Type type) {
  if (type.kind == Kind::kList) return type.item == Kind::kText || type.item == Kind::kEpc;
  return type.kind != Kind::kObject;
}

std::string_view sqlType(Type type) {
  switch (type.kind) {
    case Kind::kBoolean:
      return "BOOLEAN";
    case Kind::kReal:
      return "DOUBLE";
    case Kind::kInteger:
    case Kind::kTime:
    case Kind::kDuration:
      return "BIGINT";
    default:
      return "STRING";
  }
}

Sql nullOf(Type type) { return fmt::format("CAST(NULL AS {})", sqlType(type)); }

Sql textLiteral(std::string_view text) {
  if (!std::ranges::all_of(text, standsForItself)) {
    const std::vector<std::uint8_t> bytes(text.begin(), text.end());
    return fmt::format("DECODE(X'{}', 'UTF-8')", toHex(bytes));
  }
  Sql literal = "'";
  for (const char byte : text) literal.append(byte == '\'' ? 2 : 1, byte);
  return literal + "'";
}

Sql integerLiteral(std::int64_t number) { return fmt::format("CAST({} AS BIGINT)", number); }

Sql realLiteral(double number) { return fmt::format("CAST('{}' AS DOUBLE)", number); }

Sql intervalLiteral(Duration duration) {
  if (duration > kLongestInterval + 1ms) refuse({}, "a window of over 999 days");
  const auto whole = std::chrono::ceil<std::chrono::milliseconds>(duration);
  return fmt::format("INTERVAL '{} {:02}:{:02}:{:02}.{:03}' DAY(3) TO SECOND(3)", whole / 24h,
                     whole / 1h % 24, whole / 1min % 60, whole / 1s % 60, whole.count() % 1000);
}

Sql roundedWhole(const Sql& real) {
  return fmt::format(
      "CAST(SIGN({0}) * (FLOOR(ABS({0})) + CASE WHEN ABS({0}) - FLOOR(ABS({0})) >= 0.5E0 "
      "THEN 1 ELSE 0 END) AS BIGINT)",
      real);
}

Sql narrowed(const Sql& decimal, Type type) {
  if (type.kind == Kind::kInteger) {
    return fmt::format("TRY_CAST(CAST({} AS STRING) AS BIGINT)", decimal);
  }
  return fmt::format("CASE WHEN ABS({0}) <= {1:.0f} THEN CAST({0} AS BIGINT) END", decimal,
                     kMostMicroseconds);
}

Sql fromLine(const Sql& text, Type type) {
  if (type.kind == Kind::kTime) return microsecondsOf(text);
  if (type.kind == Kind::kDuration) {
    return roundedWhole(fmt::format("(CAST({} AS DOUBLE) * 1E6)", text));
  }
  return sqlType(type) == "STRING" ? text : fmt::format("CAST({} AS {})", text, sqlType(type));
}

Sql toSink(const Sql& value, Type type) {
  if (type.kind == Kind::kTime) return timeText(value);
  if (type.kind == Kind::kDuration) return fmt::format("CAST({} AS DOUBLE) / 1E6", value);
  if (type.kind != Kind::kList) return value;
  return fmt::format("JSON_QUERY({}, '$' RETURNING ARRAY<STRING>)", value);
}

std::string_view sinkType(Type type) {
  if (type.kind == Kind::kTime) return "STRING";
  if (type.kind == Kind::kDuration) return "DOUBLE";
  return type.kind == Kind::kList ? "ARRAY<STRING>" : sqlType(type);
}

}  // namespace edge::rules::flink
