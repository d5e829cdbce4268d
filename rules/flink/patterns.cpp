// How a RuleWriter writes a pattern: MATCH_RECOGNIZE for a sequence and the NOTs inside it, and an
// anti join for a NOT at either end, as MATCH_RECOGNIZE gives no row when time runs out.

#include <fmt/core.h>

#include <algorithm>

#include "rules/flink/rule_writer.h"

namespace edge::rules::flink {
namespace {

void checkPattern(const plan::Select& select) {
  const plan::Pattern& pattern = *select.pattern;
  const Location& where = select.sources[plan::kFirstSlot].where;
  if (pattern.consume) refuse(where, "CONSUME");
  if (pattern.selection == Selection::kAny) refuse(where, "MATCH ANY");
  for (const plan::Step& step : pattern.steps) {
    const Location& at = select.sources[step.slot].where;
    if (step.instead != 0) refuse(at, "OR(...)");
    if (step.alongside != 0) refuse(at, "AND(...)");
    if (step.repeat.least != 1 || step.repeat.most != 1) refuse(at, "a repeated or optional step");
  }
  for (const plan::Step& step : pattern.steps) {
    const Location& at = select.sources[step.slot].where;
    if (step.negated && step.form != pattern.certain) refuse(at, "NOT in a nested form");
    if (step.deferred && !step.looks_back) refuse(at, "a NOT whose condition names a later step");
  }
}

std::string variableOf(const plan::Step& step) { return fmt::format("e{}", step.slot); }

std::string fitsColumn(const plan::Step& step) { return slotColumn(step.slot, "$fits"); }

/// Whether the row in `variable` fits a step, given those that were taken before.
Sql fitsStep(const plan::Step& step, const std::string& variable, const ExpressionWriter& taken) {
  const ExpressionWriter writer = taken.with(only(step.slot), variable);
  std::vector<Sql> terms{writer.column(step.slot, "$fits")};
  for (const plan::StepCondition& condition : step.conditions) {
    terms.push_back(writer.value(condition.term));
  }
  return fmt::format("({}) IS TRUE", allOf(terms));
}

Expressions keyOf(const plan::Step& step, const ExpressionWriter& writer) {
  Expressions key;
  key.reserve(step.key.size());
  for (const std::uint32_t column : step.key) key.push_back(writer.fieldOf(step.slot, column));
  return key;
}

std::vector<Sql> hasKey(const plan::Step& step, const ExpressionWriter& writer) {
  std::vector<Sql> terms = writer.values(keyOf(step, writer));
  for (Sql& term : terms) term += " IS NOT NULL";
  return terms;
}

}  // namespace

Rows RuleWriter::match(const plan::Pattern& pattern) {
  checkPattern(*select_);
  std::span<const plan::Step> steps = pattern.steps;
  std::vector<const plan::Step*> outer;
  for (; steps.front().negated; steps = steps.subspan(1)) outer.push_back(&steps.front());
  for (; steps.back().negated; steps = steps.first(steps.size() - 1))
    outer.push_back(&steps.back());
  if (outer.size() > 1)
    refuse(source(outer[1]->slot).where, "a second NOT at the ends of a pattern");
  Rows rows;
  if (steps.size() > 1) {
    rows = sequence(pattern, steps);
  } else {
    std::vector<Sql> terms = hasKey(steps[0], expressions());
    for (const plan::StepCondition& it : steps[0].conditions)
      terms.push_back(expressions().value(it.term));
    rows = filter(orderedScan(steps[0].slot), terms);
  }
  if (!outer.empty()) rows = absence(rows, pattern, *outer[0], steps[0].slot);
  return filter(rows, expressions().values(pattern.closing));
}

/// A row for each event, with the columns of every step. Those of other streams' steps are NULL.
Rows RuleWriter::eventsOf(const plan::Pattern& pattern, std::span<const plan::Step> steps) {
  const ExpressionWriter writer = expressions();
  const bool is_strict = pattern.selection == Selection::kStrict;
  // Under STRICT, even an event of an outer NOT's stream stops an attempt.
  const std::span<const plan::Step> heard = is_strict ? pattern.steps : steps;
  std::vector<Rows> parts;
  for (const plan::Step& first : heard) {
    const StreamId stream = source(first.slot).stream;
    const auto is_own = [&](const plan::Step& it) { return source(it.slot).stream == stream; };
    if (&*std::ranges::find_if(heard, is_own) != &first) continue;
    const Rows& view = views_.at(stream);
    needOrder(view, source(first.slot).where);
    Rows shape;
    std::vector<Sql> items;
    std::vector<Sql> fits;
    std::vector<Sql> wanted;
    for (const plan::Step& step : heard) {
      for (const SlotColumn& column : slotColumnsOf(step.slot)) {
        shape.columns.push_back(column.name);
        items.push_back(is_own(step) ? column.item : nullOf(column.type));
      }
      fits.push_back(is_own(step) ? allOf(writer.values(source(step.slot).filter)) : "FALSE");
      wanted.push_back(backticked(fitsColumn(step)));
    }
    const Rows events = filter(addStep(shape, items, {}, view.name), hasKey(first, writer));
    items = itemsOf(events);
    items.insert(items.end(), fits.begin(), fits.end());
    for (const plan::Step& step : heard) shape.columns.push_back(fitsColumn(step));
    Rows marked = addStep(shape, items, {}, events.name);
    if (!is_strict) marked = filter(marked, {joined(wanted, " OR ")});
    parts.push_back(keyed(marked, writer.groupKey(keyOf(first, writer))));
  }
  return unionOf(parts, "");
}

Rows RuleWriter::sequence(const plan::Pattern& pattern, std::span<const plan::Step> steps) {
  const Rows events = eventsOf(pattern, steps);
  const std::string first = variableOf(steps.front());
  const std::string last = variableOf(steps.back());
  ExpressionWriter taken = expressions();
  Rows shape;
  std::vector<Sql> variables;
  std::vector<Sql> definitions;
  std::vector<Sql> measures;
  std::vector<Sql> starts;
  std::vector<const plan::Step*> forbidden;
  for (const plan::Step& step : steps) {
    if (step.negated) {
      forbidden.push_back(&step);
      continue;
    }
    const std::string variable = variableOf(step);
    Sql definition = fitsStep(step, variable, taken);
    if (variable != first) {
      definition +=
          fmt::format(" AND {}.`$time` - {}.`$time` < {}", variable, first, pattern.within.count());
    }
    if (variable != first && pattern.selection == Selection::kNext) {
      const std::string gap = "before_" + variable;
      std::vector<Sql> stops{fitsStep(step, gap, taken)};
      for (const plan::Step* negated : forbidden) stops.push_back(fitsStep(*negated, gap, taken));
      variables.push_back(gap + "*?");
      definitions.push_back(fmt::format("{} AS NOT ({})", gap, joined(stops, " OR ")));
    }
    forbidden.clear();
    variables.push_back(variable);
    definitions.push_back(fmt::format("{} AS {}", variable, definition));
    taken = taken.with(only(step.slot), variable);
    starts.push_back(variable + ".`$start`");
    for (const SlotColumn& column : slotColumnsOf(step.slot)) {
      shape.columns.push_back(column.name);
      measures.push_back(fmt::format("{0}.{1} AS {1}", variable, backticked(column.name)));
    }
    // Flink holds a match back while an older attempt is open, and its watermark passes meanwhile.
    if (!step.conditions.empty())
      shape.disorder = "a sequence whose steps are compared with each other";
  }
  measures.push_back(
      fmt::format("{0}.`$time` AS `$time`, LEAST({2}) AS `$start`, {0}.`$end` AS `$end`,\n"
                  "      MATCH_ROWTIME() AS `$at`, {0}.`$order` || {1}.`$order` AS `$order`",
                  last, first, joined(starts)));
  return addStep(
      shape, itemsOf(shape), {},
      fmt::format("{} MATCH_RECOGNIZE (PARTITION BY `$key` ORDER BY `$at`, `$order`\n"
                  "    MEASURES {}\n    AFTER MATCH SKIP TO NEXT ROW\n"
                  "    PATTERN ({}) WITHIN {}\n    DEFINE {})",
                  events.name, joined(measures, ",\n      "), joined(variables, " "),
                  intervalLiteral(pattern.within + 1ms), joined(definitions, ",\n      ")));
}

Rows RuleWriter::absence(const Rows& matches, const plan::Pattern& pattern,
                         const plan::Step& negated, Slot first) {
  const Location& where = source(negated.slot).where;
  needOrder(matches, where);
  const Rows events = orderedScan(negated.slot);
  const ExpressionWriter writer = expressions().with(~Slots{0}, "l").with(only(negated.slot), "r");
  const Expressions own_key = keyOf(negated, writer);
  const Expressions first_key = keyOf(pattern.steps[first - plan::kFirstSlot], writer);
  std::vector<Sql> terms;
  terms.reserve(own_key.size());
  for (std::size_t part = 0; part < own_key.size(); ++part) {
    terms.push_back(fmt::format("{} = {}", writer.key(own_key[part]), writer.key(first_key[part])));
  }
  for (const plan::StepCondition& it : negated.conditions) terms.push_back(writer.value(it.term));
  const Sql began = writer.column(first, "time");
  if (negated.looks_back) {
    if (pattern.steps.size() > 2) refuse(where, "a leading NOT before several steps");
    return unmatched(matches, events, Search::earlier(pattern.within, terms, false), "l.`$time`");
  }
  // A match's order begins with that of its last event, which so sorts before it.
  terms.emplace_back("r.`$order` > l.`$order`");
  terms.push_back(fmt::format("r.`$time` - {} < {}", began, pattern.within.count()));
  return unmatched(matches, events, {0us, pattern.within, terms},
                   fmt::format("{} + {}", began, pattern.within.count()));
}

}  // namespace edge::rules::flink
