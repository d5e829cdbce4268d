#include "rules/flink/rule_writer.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/expression/function.h"

namespace edge::rules::flink {
namespace {

Sql delayedTime(const plan::Source& stream) {
  return stream.delay == 0us ? "`$time`" : fmt::format("`$time` + {}", stream.delay.count());
}

}  // namespace

std::vector<std::string> columnsOf(const Schema& schema) {
  std::vector<std::string> columns;
  for (const Field& field : schema.fields) {
    columns.push_back(field.name);
    if (field.type.kind == Kind::kEpc) columns.push_back(identityColumn(field.name));
  }
  return columns;
}

RuleWriter::Header RuleWriter::Header::of(std::string_view table) {
  Header header;
  for (Sql* part : {&header.time, &header.start, &header.end, &header.at, &header.order}) {
    *part = fmt::format("{}.{}", table, *part);
  }
  return header;
}

RuleWriter::RuleWriter(const plan::Rule& rule, const plan::Program& program, const Catalog& catalog,
                       const std::map<StreamId, Rows>& views)
    : rule_(rule), program_(program), catalog_(catalog), views_(views) {
  const Schema& schema = catalog[rule.stream];
  checkName(schema.name, rule.where);
  for (const Field& field : schema.fields) checkName(field.name, rule.where);
  std::vector<Rows> parts;
  std::vector<StreamId> read;
  std::string disorder;
  for (const plan::Select& select : rule.selects) {
    parts.push_back(translate(select));
    const auto earlier = std::ssize(read);
    for (const plan::Source& source : select.sources) {
      if (source.kind != plan::Source::Kind::kStream) continue;
      const auto overlaps = [&](StreamId other) { return shareEvents(source.stream, other); };
      if (std::any_of(read.begin(), read.begin() + earlier, overlaps)) {
        disorder = "a UNION that reads a stream twice";
      }
      read.push_back(source.stream);
    }
  }
  result_ = unionOf(parts, disorder);
  if (rule.distinct) result_ = withoutDuplicates(result_, *rule.distinct);
}

Rows RuleWriter::addStep(Rows shape, const Sql& query) {
  shape.name = fmt::format("`{}${}`", catalog_[rule_.stream].name, steps_.size() + 1);
  steps_.push_back(fmt::format("{} AS (\n  {})", shape.name, query));
  return shape;
}

Rows RuleWriter::addStep(Rows shape, std::vector<Sql> items, const Header& header,
                         const Sql& from) {
  std::vector<std::string> names = shape.columns;
  names.insert(names.end(), {"$time", "$start", "$end"});
  items.insert(items.end(), {header.time, header.start, header.end});
  if (shape.isOrdered()) {
    names.insert(names.end(), {"$at", "$order"});
    items.insert(items.end(), {header.at, header.order});
  }
  for (std::size_t item = 0; item < items.size(); ++item) {
    const Sql name = backticked(names[item]);
    if (items[item] != name && items[item] != "l." + name && items[item] != "r." + name) {
      items[item] += " AS " + name;
    }
  }
  return addStep(std::move(shape),
                 fmt::format("SELECT {}\n  FROM {}", joined(items, ",\n    "), from));
}

std::vector<Sql> RuleWriter::itemsOf(const Rows& rows, std::string_view table) {
  std::vector<Sql> items;
  items.reserve(rows.columns.size());
  for (const std::string& column : rows.columns) {
    items.push_back(fmt::format("{}{}{}", table, table.empty() ? "" : ".", backticked(column)));
  }
  return items;
}

Rows RuleWriter::unionOf(const std::vector<Rows>& parts, std::string disorder) {
  if (parts.size() == 1) return parts[0];
  for (const Rows& part : parts) {
    if (!part.isOrdered()) disorder = part.disorder;
  }
  const Rows shape{.columns = parts[0].columns, .disorder = std::move(disorder)};
  std::vector<Sql> items = itemsOf(shape);
  items.emplace_back(shape.isOrdered() ? "`$time`, `$start`, `$end`, `$at`, `$order`"
                                       : "`$time`, `$start`, `$end`");
  std::vector<Sql> selects;
  selects.reserve(parts.size());
  for (const Rows& part : parts) {
    selects.push_back(fmt::format("SELECT {} FROM {}", joined(items), part.name));
  }
  return addStep(shape, joined(selects, "\n  UNION ALL "));
}

void RuleWriter::needOrder(const Rows& rows, const Location& where) {
  if (rows.isOrdered()) return;
  refuse(where, "a window, join, pattern or DISTINCT over the rows of " + rows.disorder);
}

bool RuleWriter::shareEvents(StreamId one, StreamId other) const {
  const std::vector<StreamId>& feeds = program_.feeds[indexOf(one)];
  return std::ranges::find_first_of(feeds, program_.feeds[indexOf(other)]) != feeds.end();
}

void RuleWriter::checkSources() const {
  using enum plan::Source::Kind;
  if (select_->alarm) refuse(select_->alarm->raise.where, "RAISE WHEN");
  for (const plan::Source& source : select_->sources) {
    if (source.kind == kTable) refuse(source.where, "the table " + source.schema->name);
    if (source.kind == kList) refuse(source.where, "UNNEST");
    if (source.kind == kClock) refuse(source.where, "EVERY");
    if (source.kind != kStream) continue;
    if (!views_.contains(source.stream)) {
      throw Refusal{source.where,
                    fmt::format("it reads {}, which is refused", source.schema->name)};
    }
    for (const plan::Source& other : select_->sources) {
      // Which of two rows from one event comes first depends on how the rules are scheduled.
      if (other.kind == kStream && other.stream != source.stream &&
          shareEvents(source.stream, other.stream)) {
        refuse(other.where,
               fmt::format("joining or matching {} and {}, which are made from the same events,",
                           source.schema->name, other.schema->name));
      }
    }
  }
}

Rows RuleWriter::translate(const plan::Select& select) {
  select_ = &select;
  checkSources();
  if (!select.subqueries.empty()) refuse(rule_.where, "a subquery");
  Rows rows = select.pattern ? match(*select.pattern)
              : select.join  ? meet(*select.join)
                             : scan(plan::kFirstSlot);
  rows = filter(rows, expressions().values(select.before));
  for (const plan::Probe& probe : select.probes) rows = lookUp(rows, probe);
  if (select.grouping) rows = group(rows);
  rows = project(rows, expressions().values(select.having));
  return select.distinct ? withoutDuplicates(rows, *select.distinct) : rows;
}

std::vector<RuleWriter::SlotColumn> RuleWriter::slotColumnsOf(Slot slot) const {
  const plan::Source& stream = source(slot);
  std::vector<SlotColumn> columns;
  for (std::size_t position = 0; position < stream.used.size(); ++position) {
    const Type type = stream.schema->fields[position].type;
    if (stream.used[position] == 0 || !translates(type)) continue;
    const std::string name = fieldName(stream, position);
    if (std::ranges::count(views_.at(stream.stream).columns, name) == 0) {
      throw Refusal{stream.where, fmt::format("forwarding overwrites the field {}", name)};
    }
    columns.push_back({slotColumn(slot, name), backticked(name), type});
    if (type.kind != Kind::kEpc) continue;
    columns.push_back(
        {slotColumn(slot, identityColumn(name)), backticked(identityColumn(name)), type});
  }
  columns.push_back({slotColumn(slot, "time"), delayedTime(stream), type::kTime});
  columns.push_back({slotColumn(slot, "start"), "`$start`", type::kTime});
  columns.push_back({slotColumn(slot, "end"), "`$end`", type::kTime});
  return columns;
}

Rows RuleWriter::scan(Slot slot) {
  const plan::Source& stream = source(slot);
  const Rows& view = views_.at(stream.stream);
  Rows shape{.disorder = stream.delay > 0us ? "DELAY" : view.disorder};
  std::vector<Sql> items;
  for (const SlotColumn& column : slotColumnsOf(slot)) {
    shape.columns.push_back(column.name);
    items.push_back(column.item);
  }
  return filter(addStep(shape, items, {.time = delayedTime(stream)}, view.name),
                expressions().values(stream.filter));
}

Rows RuleWriter::orderedScan(Slot slot) {
  Rows rows = scan(slot);
  needOrder(rows, source(slot).where);
  return rows;
}

Rows RuleWriter::filter(const Rows& rows, const std::vector<Sql>& conditions) {
  if (conditions.empty()) return rows;
  return addStep(rows, fmt::format("SELECT * FROM {} WHERE {}", rows.name, allOf(conditions)));
}

Rows RuleWriter::project(const Rows& rows, const std::vector<Sql>& conditions) {
  const Schema& schema = catalog_[rule_.stream];
  const ExpressionWriter writer = expressions();
  std::vector<Sql> items;
  for (const Expression& column : std::span(select_->columns).first(schema.fields.size())) {
    items.push_back(writer.value(column));
    if (column.type.kind == Kind::kEpc) items.push_back(writer.identity(column));
  }
  Header header;
  const auto replace = [&](const std::optional<Expression>& given, Sql& time) {
    if (given) time = fmt::format("COALESCE({}, {})", writer.value(*given), time);
  };
  replace(select_->start, header.start);
  replace(select_->end, header.end);
  header.start = fmt::format("LEAST({}, {})", header.start, header.end);
  return addStep({.columns = columnsOf(schema), .disorder = rows.disorder}, items, header,
                 filter(rows, conditions).name);
}

}  // namespace edge::rules::flink
