// How a RuleWriter writes joins: as Flink's interval joins.

#include <fmt/core.h>

#include "rules/flink/rule_writer.h"

namespace edge::rules::flink {
namespace {

Sql lessThanApart(std::string_view later, std::string_view earlier, Duration range) {
  return fmt::format("{}.`$time` - {}.`$time` < {}", later, earlier, range.count());
}

Duration joinedRange(const plan::Source& source) {
  if (source.window.rows > 0) refuse(source.where, "ROWS in a window that is joined");
  if (source.window.range == 0us) refuse(source.where, "a stream that meets others with no RANGE");
  return source.window.range;
}

Rows sideBySide(const Rows& left, const Rows& right) {
  Rows both{.columns = left.columns};
  both.columns.insert(both.columns.end(), right.columns.begin(), right.columns.end());
  return both;
}

}  // namespace

Sql RuleWriter::Search::from(const Rows& left, std::string_view join, const Rows& right) const {
  return fmt::format(
      "{} l {} {} r\n    ON r.`$at` BETWEEN l.`$at` - {} AND l.`$at` + {}\n    AND {}", left.name,
      join, right.name, intervalLiteral(back), intervalLiteral(ahead), joined(terms, "\n    AND "));
}

RuleWriter::Search RuleWriter::Search::earlier(Duration range, std::vector<Sql> conditions,
                                               bool sees_itself) {
  conditions.push_back(lessThanApart("l", "r", range));
  conditions.push_back(fmt::format("r.`$order` {} l.`$order`", sees_itself ? "<=" : "<"));
  return {range, 0us, std::move(conditions)};
}

std::vector<Sql> RuleWriter::termsOf(const plan::Probe& probe) {
  const ExpressionWriter writer = expressions().with(~Slots{0}, "l").with(only(probe.slot), "r");
  std::vector<Sql> terms = writer.values(probe.on);
  for (std::size_t key = 0; key < probe.keys.size(); ++key) {
    terms.push_back(fmt::format("{} = {}",
                                writer.key(writer.fieldOf(probe.slot, probe.columns[key])),
                                writer.key(probe.keys[key])));
  }
  return terms;
}

Rows RuleWriter::matched(const Rows& left, const Rows& right, const Search& search,
                         const Sql& order) {
  std::vector<Sql> items = itemsOf(left, "l");
  for (Sql& item : itemsOf(right, "r")) items.push_back(std::move(item));
  Header header = Header::of("l");
  header.start = "LEAST(l.`$start`, r.`$start`)";
  header.order = order;
  return addStep(sideBySide(left, right), items, header, search.from(left, "JOIN", right));
}

Rows RuleWriter::unmatched(const Rows& left, const Rows& right, const Search& search,
                           const Sql& time) {
  std::vector<Sql> items = itemsOf(left, "l");
  for (Sql& item : itemsOf(right, "r")) items.push_back(std::move(item));
  Header header = Header::of("l");
  header.time = time;
  Rows shape = sideBySide(left, right);
  // Flink can give these rows after its watermark has passed them, and a window would drop them.
  shape.disorder = "a final or leading NOT, DISTINCT, or an outer or ANTI join";
  return addStep(shape, items, header,
                 search.from(left, "LEFT JOIN", right) + "\n  WHERE r.`$order` IS NULL");
}

Rows RuleWriter::lookUp(const Rows& rows, const plan::Probe& probe) {
  needOrder(rows, source(probe.slot).where);
  if (select_->pattern) refuse(source(probe.slot).where, "a join after a pattern");
  const Rows window = orderedScan(probe.slot);
  const Search search = Search::earlier(joinedRange(source(probe.slot)), termsOf(probe), false);
  std::vector<Rows> parts;
  if (probe.kind != JoinKind::kAnti) {
    parts.push_back(matched(rows, window, search, "l.`$order` || r.`$order`"));
  }
  if (probe.kind != JoinKind::kInner) parts.push_back(unmatched(rows, window, search, "l.`$time`"));
  return filter(unionOf(parts, ""), expressions().values(probe.after));
}

Rows RuleWriter::meet(const plan::StreamJoin& join) {
  if (join.sides.size() > 2) refuse(source(join.sides[2].slot).where, "a join of over two windows");
  const std::array sides{orderedScan(join.sides[0].slot), orderedScan(join.sides[1].slot)};
  std::vector<Rows> parts;
  for (const std::size_t own : {0U, 1U}) {
    const plan::StreamJoin::Side& side = join.sides[own];
    const Rows& left = sides.at(own);
    const Rows& right = sides.at(1 - own);
    const Duration own_range = joinedRange(source(side.slot));
    const Duration other_range = joinedRange(source(side.probes[0].slot));
    std::vector<Sql> terms = termsOf(side.probes[0]);
    if (join.kind != JoinKind::kAnti) {
      // An event is first the left side's and then the right's, where it finds itself.
      parts.push_back(matched(left, right, Search::earlier(other_range, terms, own == 1),
                              fmt::format("l.`$order` || '{}' || r.`$order`", own)));
    }
    if (!side.preserved) continue;
    terms.push_back(lessThanApart("l", "r", other_range));
    terms.push_back(lessThanApart("r", "l", own_range));
    parts.push_back(unmatched(left, right, {other_range, own_range, terms},
                              fmt::format("l.`$time` + {}", own_range.count())));
  }
  return unionOf(parts, "");
}

Rows RuleWriter::withoutDuplicates(const Rows& rows, Duration horizon) {
  needOrder(rows, rule_.where);
  // The rule's own columns, under the names that a slot gives them.
  const Schema& schema = catalog_[rule_.stream];
  plan::Select result;
  result.sources.push_back({.where = rule_.where, .schema = &schema});
  const ExpressionWriter writer(result, compares_epcs_);
  Expressions fields;
  fields.reserve(schema.fields.size());
  for (std::uint32_t field = 0; field < schema.fields.size(); ++field) {
    fields.push_back(writer.fieldOf(plan::kResultSlot, field));
  }
  Rows renamed = rows;
  std::vector<Sql> items = itemsOf(rows);
  for (const std::string& column : rows.columns) {
    renamed.columns.push_back(slotColumn(plan::kResultSlot, column));
    items.push_back(backticked(column));
  }
  const Rows all = keyed(addStep(renamed, items, {}, rows.name), writer.groupKey(fields));
  Rows first = unmatched(all, {.name = all.name},
                         Search::earlier(horizon, {"l.`$key` = r.`$key`"}, false), "l.`$time`");
  first.columns = rows.columns;
  return first;
}

}  // namespace edge::rules::flink
