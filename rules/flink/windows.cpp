// How a RuleWriter writes the groups of a window.

#include <fmt/core.h>

#include <algorithm>

#include "rules/expression/function.h"
#include "rules/flink/rule_writer.h"
#include "rules/flink/summary.h"

namespace edge::rules::flink {
namespace {

bool mentions(const Expression& expression, Slot slot, std::size_t position) {
  return (expression.isFieldOf(slot) && expression.position == position) ||
         std::ranges::any_of(expression.operands, [&](const Expression& operand) {
           return mentions(operand, slot, position);
         });
}

/// Whether the rule's rows need a field, as opposed to its actions or nothing.
bool isShown(const plan::Select& select, std::size_t width, Slot slot, std::size_t position) {
  const auto needs = [&](const Expression& it) { return mentions(it, slot, position); };
  return std::ranges::any_of(std::span(select.columns).first(width), needs) ||
         std::ranges::any_of(select.having, needs) || (select.start && needs(*select.start)) ||
         (select.end && needs(*select.end));
}

struct GroupColumns {
  std::vector<std::string> names;
  std::vector<Sql> items;

  void add(Slot slot, std::string_view field, Sql item) {
    names.push_back(slotColumn(slot, field));
    items.push_back(std::move(item));
  }
};

/// The aggregates, and the fields of the group's newest row.
GroupColumns groupColumnsOf(const plan::Select& select, std::size_t width,
                            const ExpressionWriter& writer, const Summary& summary) {
  constexpr Slot kRow = plan::kFirstSlot;
  const plan::Grouping& grouping = *select.grouping;
  GroupColumns columns;
  for (std::size_t position = 0; position < grouping.aggregates.size(); ++position) {
    if (!isShown(select, width, grouping.slot, position)) continue;
    const plan::Aggregate& aggregate = grouping.aggregates[position];
    const std::string name = fieldName(select.sources[grouping.slot], position);
    columns.add(grouping.slot, name, summary.value(aggregate));
    if (aggregate.argument.type.kind == Kind::kEpc &&
        aggregate.shape.kind != AggregateKind::kCount) {
      columns.add(grouping.slot, identityColumn(name), summary.identity(aggregate));
    }
  }
  for (std::uint32_t position = 0; position < select.sources[kRow].used.size(); ++position) {
    if (!isShown(select, width, kRow, position)) continue;
    const Expression field = writer.fieldOf(kRow, position);
    const std::string name = fieldName(select.sources[kRow], position);
    columns.add(kRow, name, summary.newest(writer.value(field), field.type));
    if (field.type.kind == Kind::kEpc) {
      columns.add(kRow, identityColumn(name), summary.newest(writer.identity(field), type::kText));
    }
  }
  for (const char* name : {"time", "start", "end"}) {
    columns.add(kRow, name, summary.newest(writer.column(kRow, name), type::kTime));
  }
  return columns;
}

void checkWindow(const plan::Select& select) {
  const plan::Source& source = select.sources[plan::kFirstSlot];
  const WindowShape& window = source.window;
  if (window.session_gap > 0us) refuse(source.where, "SESSION");
  if (window.rows > 0 && (window.range > 0us || window.slides())) {
    refuse(source.where, "ROWS with RANGE or SLIDE");
  }
  if (window.slide_rows > 0) refuse(source.where, "a SLIDE of rows");
  if (window.rows > 0 &&
      describe(source.partition, ", ") != describe(select.grouping->keys, ", ")) {
    refuse(source.where, "ROWS with a GROUP BY that differs from PARTITION BY");
  }
  if (window.slide > 0us && (window.slide % 1ms != 0us || window.range % window.slide != 0us)) {
    refuse(source.where, "a SLIDE that is not whole milliseconds, or does not divide the RANGE,");
  }
}

}  // namespace

Rows RuleWriter::keyed(const Rows& rows, const Sql& key) {
  Rows shape = rows;
  shape.columns.emplace_back("$key");
  return addStep(shape,
                 fmt::format("SELECT *, CAST({} AS STRING) AS `$key` FROM {}", key, rows.name));
}

/// OVER sorts by milliseconds alone, and within one keeps the order in which its rows come.
Rows RuleWriter::sorted(const Rows& rows) {
  std::vector<Sql> measures{"MATCH_ROWTIME() AS `$at`"};
  std::vector<std::string> columns = rows.columns;
  std::erase(columns, "$key");
  columns.insert(columns.end(), {"$time", "$start", "$end", "$order"});
  for (const std::string& column : columns) {
    measures.push_back(fmt::format("e.{0} AS {0}", backticked(column)));
  }
  return addStep(
      rows,
      fmt::format("SELECT * FROM {} MATCH_RECOGNIZE (PARTITION BY `$key` ORDER BY `$at`, `$order`\n"
                  "    MEASURES {}\n    PATTERN (e) DEFINE e AS TRUE)",
                  rows.name, joined(measures)));
}

Rows RuleWriter::group(const Rows& rows) {
  const Location& where = source(plan::kFirstSlot).where;
  if (select_->pattern || select_->join || !select_->probes.empty()) {
    refuse(where, "grouping the rows of a join or a pattern in the same rule");
  }
  const WindowShape window = select_->groupWindow();
  if (!window.exists()) return rows;
  checkWindow(*select_);
  needOrder(rows, where);
  const Rows members = keyed(rows, expressions().groupKey(select_->grouping->keys));
  const Sql over = window.rows == 0
                       ? ""
                       : fmt::format(" OVER (PARTITION BY `$key` ORDER BY `$at` ROWS {} PRECEDING)",
                                     window.rows - 1);
  const Summary summary(expressions(), over);
  const auto [names, items] =
      groupColumnsOf(*select_, catalog_[rule_.stream].fields.size(), expressions(), summary);
  Header header{.start = summary.oldest("`$start`", type::kTime),
                .end = summary.newest("`$end`", type::kTime)};
  if (window.rows > 0) return addStep({.columns = names}, items, header, sorted(members).name);
  if (window.slide > 0us) {
    header.time = fmt::format(
        "UNIX_TIMESTAMP(DATE_FORMAT(window_end, 'yyyy-MM-dd HH:mm:ss')) * 1000000 + "
        "CAST(DATE_FORMAT(window_end, 'SSS') AS BIGINT) * 1000");
    return addStep(
        {.columns = names, .disorder = "a window with SLIDE"}, items, header,
        fmt::format("TABLE(HOP(TABLE {}, DESCRIPTOR(`$at`), {}, {}))\n"
                    "  GROUP BY window_start, window_end, `$key`",
                    members.name, intervalLiteral(window.slide), intervalLiteral(window.range)));
  }
  // OVER with RANGE would count later events of the same millisecond, so each event is joined with
  // the rows of its window instead.
  Rows pairs = rows;
  pairs.columns.emplace_back("$event");
  std::vector<Sql> pair_items = itemsOf(rows, "r");
  pair_items.emplace_back("l.`$order`");
  Header pair_header = Header::of("r");
  pair_header.at = "l.`$at`";
  const Search search = Search::earlier(window.range, {"l.`$key` = r.`$key`"}, true);
  pairs = addStep(pairs, pair_items, pair_header, search.from(members, "JOIN", members));
  header.time = "MAX(`$time`)";
  header.at = "window_time";
  header.order = "`$event`";
  return addStep({.columns = names}, items, header,
                 fmt::format("TABLE(TUMBLE(TABLE {}, DESCRIPTOR(`$at`), {}))\n"
                             "  GROUP BY window_start, window_end, window_time, `$event`",
                             pairs.name, intervalLiteral(1ms)));
}

}  // namespace edge::rules::flink
