#include "rules/flink/streams.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "rules/expression/function.h"
#include "rules/flink/identity.h"

namespace edge::rules::flink {
namespace {

constexpr std::array<std::string_view, 7> kLineFields{"stream", "time", "start", "end",
                                                      "agent",  "run",  "seq"};

Schema readable(Schema stream) {
  std::erase_if(stream.fields, [](const Field& field) {
    return !translates(field.type) || !isPublishableName(field.name) ||
           std::ranges::count(kLineFields, field.name) > 0;
  });
  return stream;
}

/// What the streams have between them.
struct Lines {
  explicit Lines(std::span<const ForwardedStream> streams) {
    for (const std::string_view name : kLineFields) columns.push_back(backticked(name));
    for (const auto& [schema, compared] : streams) {
      names.push_back(textLiteral(schema->name));
      for (const Field& field : readable(*schema).fields) {
        if (std::ranges::count(columns, backticked(field.name)) == 0)
          columns.push_back(backticked(field.name));
        if (field.type.kind != Kind::kEpc || !compared) continue;
        epcs.insert(field.name);
        undecoded.push_back(fmt::format("`stream` = {} AND {} IS NOT NULL AND {} IS NULL",
                                        names.back(), backticked(field.name),
                                        backticked(identityColumn(field.name))));
      }
    }
  }

  std::vector<Sql> names;
  std::vector<Sql> columns;
  /// The fields whose identity is needed, and the conditions that it is not known.
  std::set<std::string> epcs;
  std::vector<Sql> undecoded;
};

/// Every field is read as text, as two streams may give one name two types.
Sql sourceTable(const Lines& lines, const Sql& options, Duration lag) {
  return fmt::format(
      "CREATE TEMPORARY TABLE `forwarded$lines` (\n  {} STRING,\n"
      "  `$at` AS COALESCE(TRY_CAST(REPLACE(SUBSTRING(`time`, 1, 23), 'T', ' ') AS TIMESTAMP(3)),\n"
      "    TIMESTAMP '1970-01-01 00:00:00.000'),\n"
      "  WATERMARK FOR `$at` AS `$at` - {}\n) WITH (\n{}\n);\n\n"
      "CREATE TEMPORARY VIEW `forwarded$read` AS\n"
      "SELECT *, (`$at` <= CURRENT_WATERMARK(`$at`)) IS TRUE AS `$late`\n"
      "FROM `forwarded$lines` WHERE `stream` IN ({}) AND `seq` IS NOT NULL;\n\n",
      joined(lines.columns, " STRING,\n  "), intervalLiteral(lag + 1ms), options,
      joined(lines.names));
}

/// A line that was delivered twice falls into the same millisecond twice, and so counts once.
Sql eventsView(const Lines& lines) {
  std::vector<Sql> parts{"*"};
  std::vector<Sql> keys = lines.columns;
  std::vector<Sql> items = lines.columns;
  for (const std::string& epc : lines.epcs) {
    for (Sql& part : tagPartsOf(epc)) parts.push_back(std::move(part));
    for (Sql& name : tagPartNamesOf(epc)) keys.push_back(std::move(name));
    items.push_back(fmt::format("\n  {} AS {}", identityIn(epc), backticked(identityColumn(epc))));
  }
  return fmt::format(
      "CREATE TEMPORARY VIEW `forwarded$events` AS WITH\n"
      "`timely` AS (SELECT {}\n  FROM `forwarded$read` WHERE NOT `$late`)\n"
      "SELECT {},\n  window_time AS `$at`,\n  {} AS `$time`,\n  {} AS `$start`,\n  {} AS `$end`,\n"
      "  RPAD(REPLACE(`time`, 'Z', ''), 26, '0') || `agent` || ' ' || `run` || ' ' || "
      "LPAD(`seq`, 20, '0') AS `$order`\n"
      "FROM TABLE(TUMBLE(TABLE `timely`, DESCRIPTOR(`$at`), {}))\n"
      "GROUP BY window_start, window_end, window_time, {};\n\n",
      joined(parts, ",\n  "), joined(items), fromLine("`time`", type::kTime),
      fromLine("COALESCE(`start`, `time`)", type::kTime),
      fromLine("COALESCE(`end`, `time`)", type::kTime), intervalLiteral(1ms), joined(keys));
}

Sql streamView(const ForwardedStream& stream) {
  std::vector<Sql> items;
  std::vector<Sql> terms{"`stream` = " + textLiteral(stream.schema->name)};
  for (const Field& field : readable(*stream.schema).fields) {
    const Sql name = backticked(field.name);
    const Sql value = fromLine(name, field.type);
    items.push_back(value == name ? name : fmt::format("{} AS {}", value, name));
    if (field.type.kind != Kind::kEpc) continue;
    const Sql identity = backticked(identityColumn(field.name));
    items.push_back(stream.compared ? identity
                                    : fmt::format("{} AS {}", nullOf(type::kText), identity));
    if (stream.compared)
      terms.push_back(fmt::format("({} IS NULL OR {} IS NOT NULL)", name, identity));
  }
  items.emplace_back("`$time`, `$start`, `$end`, `$at`, `$order`");
  return fmt::format(
      "CREATE TEMPORARY VIEW {} AS\nSELECT {}\nFROM `forwarded$events` WHERE {};\n\n",
      backticked(stream.schema->name), joined(items), allOf(terms));
}

Sql setAsideView(const Lines& lines) {
  constexpr std::string_view kSelect =
      "SELECT '{}' AS `reason`, `stream`, `time`, `agent`, `run`, `seq` FROM `forwarded${}`\nWHERE "
      "{}";
  Sql query = fmt::format(kSelect, "late", "read", "`$late`");
  if (!lines.undecoded.empty()) {
    query +=
        "\nUNION ALL\n" + fmt::format(kSelect, "epc", "events", joined(lines.undecoded, "\n  OR "));
  }
  return fmt::format("CREATE TEMPORARY VIEW {} AS\n{};\n\n", kSetAsideView, query);
}

}  // namespace

Rows viewOf(const Schema& stream) {
  return {.name = backticked(stream.name), .columns = columnsOf(readable(stream))};
}

Sql streamStatements(std::span<const ForwardedStream> streams, const Sql& source_options,
                     Duration lag) {
  const Lines lines(streams);
  Sql statements = sourceTable(lines, source_options, lag) + eventsView(lines);
  for (const ForwardedStream& stream : streams) statements += streamView(stream);
  return statements + setAsideView(lines);
}

}  // namespace edge::rules::flink
