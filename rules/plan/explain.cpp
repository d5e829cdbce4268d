#include "rules/plan/explain.h"

#include <fmt/core.h>

#include <array>

namespace edge::rules::plan {
namespace {

std::string sizeText(std::size_t bytes) {
  constexpr std::size_t kMegabyte = std::size_t{1} << 20;
  return bytes % kMegabyte == 0 ? fmt::format("{} MB", bytes >> 20)
                                : fmt::format("{} KB", bytes >> 10);
}

std::string fieldNames(const Schema& schema, const Columns& columns) {
  std::string text;
  for (const std::uint32_t column : columns)
    text += (text.empty() ? "" : ", ") + schema.fields[column].name;
  return text;
}

std::string labelled(std::string_view word, const Expressions& expressions,
                     std::string_view separator) {
  return expressions.empty() ? "" : fmt::format(" {} {}", word, describe(expressions, separator));
}

std::string whereOf(const Expressions& terms) { return labelled("where", terms, " AND "); }

std::string nameOf(const Source& source) {
  if (source.period > 0us) return "the clock every " + formatDuration(source.period);
  if (source.list) return fmt::format("each {} of {}", source.alias, describe(*source.list));
  const std::string& name = source.schema->name;
  return (source.alias == name ? name : name + " " + source.alias) +
         (source.as_of ? " as of " + describe(*source.as_of) : "");
}

/// What a window holds, as "the last 3 rows of each sensor".
std::string extentOf(const Source& source) {
  const WindowShape& window = source.window;
  const std::string range = formatDuration(window.range);
  if (window.rows == 0) return "the rows of the last " + range;
  return fmt::format("the last {} rows{}{}", window.rows,
                     labelled("of each", source.partition, ", "),
                     window.range > 0us         ? " within " + range
                     : source.partition.empty() ? ""
                                                : ", for ever: add a RANGE if keys keep changing");
}

class Explainer {
 public:
  Explainer(const Rule& rule, const Schema& row, const Program& program)
      : rule_(rule), row_(row), program_(program) {}

  std::string run() {
    text_ = fmt::format("rule {} ({}:{})\n", row_.name, rule_.where.source->name, rule_.where.line);
    for (const Select& select : rule_.selects) {
      if (&select != &rule_.selects.front()) line("union", "with the rows of");
      explainSelect(select);
    }
    if (rule_.distinct) explainDistinct(*rule_.distinct);
    for (const Action& action : rule_.actions) explainAction(action);
    line("state", holds_state_ ? "at most " + sizeText(rule_.memory) + " in all" : "none");
    return text_;
  }

 private:
  void line(std::string_view step, const std::string& what) {
    text_ += fmt::format("{}{:<10}{}\n", indent_, step, what);
  }

  void holds(const std::string& what) {
    line("", "holds " + what);
    holds_state_ = true;
  }

  void explainStream(std::string_view step, const Source& source) {
    line(step, nameOf(source) + whereOf(source.filter));
    if (source.delay > 0us) holds("each event back for " + formatDuration(source.delay));
  }

  void explainSelect(const Select& select) {
    select_ = &select;
    if (select.pattern) {
      explainPattern(*select.pattern);
    } else if (select.join) {
      explainJoin(*select.join);
    } else {
      explainStream("read", select.sources[kFirstSlot]);
    }
    explainQuery(select, select.groupWindow().exists() ? &select.sources[kFirstSlot] : nullptr);
    for (std::size_t number = 0; number < select.subqueries.size(); ++number) {
      const Subquery& subquery = select.subqueries[number];
      line("subquery",
           fmt::format("{} gives {}", number + 1,
                       subquery.kind == SubqueryKind::kExists ? "whether there is a row"
                                                              : describe(subquery.item)));
      indent_ += "  ";
      explainQuery(subquery, nullptr);
      indent_.resize(indent_.size() - 2);
    }
    if (select.alarm) explainAlarm(*select.alarm);
    std::string columns;
    for (const Field& field : row_.fields) {
      columns +=
          fmt::format("{}{} {}", columns.empty() ? "" : ", ", field.name, typeName(field.type));
    }
    line("give", columns);
    if (select.distinct) explainDistinct(*select.distinct);
  }

  void explainPattern(const Pattern& pattern) {
    constexpr std::array kSelections{"next match", "strict", "any match, so attempts can multiply"};
    const std::string key = fieldNames(*select_->sources[kFirstSlot].schema, pattern.steps[0].key);
    const std::string within = formatDuration(pattern.within);
    line("match",
         fmt::format("{}{} within {}; {}{}", pattern.label, key.empty() ? "" : " by " + key, within,
                     kSelections.at(indexOf(pattern.selection)),
                     pattern.consume ? "; consumes its events" : ""));
    holds("an attempt for each first event, for at most " + within);
    for (const Step& step : pattern.steps) {
      const Source& source = select_->sources[step.slot];
      Expressions terms = source.filter;
      for (const StepCondition& condition : step.conditions) terms.push_back(condition.term);
      line(step.negated ? "  not" : "  step", nameOf(source) + whereOf(terms));
      if (step.looks_back || step.deferred)
        holds("its events for at most " + formatDuration(2 * pattern.within));
    }
    if (!pattern.closing.empty()) line("  then", "keep matches" + whereOf(pattern.closing));
  }

  void explainJoin(const StreamJoin& join) {
    for (const auto& [slot, probes, preserved] : join.sides) {
      const Source& source = select_->sources[slot];
      explainStream("read", source);
      if (source.window.exists()) holds(extentOf(source));
      for (const Probe& probe : probes)
        line("  search", select_->sources[probe.slot].alias + searchOf(probe));
      if (preserved) line("  keep", "an event that leaves without a match");
    }
  }

  std::string searchOf(const Probe& probe) const {
    const Source& source = select_->sources[probe.slot];
    std::string text;
    for (std::size_t part = 0; part < probe.keys.size(); ++part) {
      text +=
          fmt::format("{} {} = {}", part == 0 ? " by index on" : ",",
                      source.schema->fields[probe.columns[part]].name, describe(probe.keys[part]));
    }
    if (text.empty() && !source.list) text = " by trying every row";
    return text + whereOf(probe.on);
  }

  void explainProbe(const Probe& probe) {
    const Source& source = select_->sources[probe.slot];
    const char* step = probe.kind == JoinKind::kInner  ? "join"
                       : probe.kind == JoinKind::kLeft ? "left join"
                                                       : "anti join";
    line(step, nameOf(source) + searchOf(probe));
    if (source.kind == Source::Kind::kStream) {
      holds(extentOf(source) + whereOf(source.filter));
      if (source.delay > 0us) holds("each event back for " + formatDuration(source.delay));
    } else if (source.kind == Source::Kind::kTable) {
      const Table& table = program_.tables[indexOf(source.table)];
      line("",
           fmt::format("the table has at most {}{}", sizeText(table.memory),
                       source.as_of ? ", and old rows for " + formatDuration(table.history) : ""));
    }
    if (!probe.after.empty()) line("keep", "rows" + whereOf(probe.after));
  }

  void explainQuery(const Query& query, const Source* windowed) {
    if (!query.before.empty()) line("keep", "rows" + whereOf(query.before));
    for (const Probe& probe : query.probes) explainProbe(probe);
    if (query.grouping) {
      std::string aggregates;
      for (const Aggregate& it : query.grouping->aggregates) {
        aggregates += (aggregates.empty() ? ": " : ", ") + it.label;
      }
      line("group", (windowed != nullptr ? "the window" : "the rows of one event") +
                        labelled("by", query.grouping->keys, ", ") + aggregates);
      if (windowed != nullptr) explainGroupWindow(*windowed);
    }
    if (!query.having.empty()) line("keep", "groups" + whereOf(query.having));
  }

  void explainGroupWindow(const Source& source) {
    const WindowShape& window = source.window;
    if (window.session_gap > 0us) {
      return holds("each group's totals until it is quiet for " +
                   formatDuration(window.session_gap));
    }
    holds(select_->removal == Removal::kNever
              ? "each group's totals for " + formatDuration(window.range)
              : extentOf(source));
    if (window.slide > 0us) line("", "reports every " + formatDuration(window.slide));
    if (window.slide_rows > 0) line("", fmt::format("reports every {} rows", window.slide_rows));
  }

  void explainAlarm(const Alarm& alarm) {
    line("raise",
         fmt::format("when {}{}{}", describe(alarm.raise),
                     alarm.sustained > 0us ? " for " + formatDuration(alarm.sustained) : "",
                     alarm.clear ? "; clear when " + describe(*alarm.clear) : ""));
    holds("each key for as long as its condition lasts");
  }

  void explainDistinct(Duration horizon) {
    line("distinct", "drop repeated rows");
    holds(horizon == 1us ? "the rows of one moment" : "each row for " + formatDuration(horizon));
  }

  void explainAction(const Action& action) {
    const std::string when = action.when ? " when " + describe(*action.when) : "";
    if (action.kind == ActionKind::kEmit) return line("emit", action.clause.target + when);
    const Schema& table = program_.tables[indexOf(action.table)].schema;
    const std::string columns = fieldNames(table, action.columns);
    if (action.kind == ActionKind::kInsert)
      return line("insert", fmt::format("{} into {}{}", columns, table.name, when));
    line("delete", fmt::format("from {} by {}{}", table.name, columns, when));
  }

  const Rule& rule_;
  const Schema& row_;
  const Program& program_;
  const Select* select_ = nullptr;
  std::string indent_ = "  ";
  std::string text_;
  bool holds_state_ = false;
};

}  // namespace

std::string explain(const Rule& rule, const Schema& row, const Program& program) {
  return Explainer(rule, row, program).run();
}

}  // namespace edge::rules::plan
