#include "rules/plan/lineage.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "rules/state/saved.h"

namespace edge::rules::plan {
namespace {

bool hasBoundedPast(const Select& select) {
  // An alarm can stand for ever, and what one match consumes decides what the next can.
  if (select.alarm || (select.pattern && select.pattern->consume)) return false;
  return std::ranges::none_of(select.sources, [](const Source& source) {
    const WindowShape& window = source.window;
    return window.session_gap > 0us || window.slide_rows > 0 ||
           (window.rows > 0 && window.range == 0us);
  });
}

Duration spanOf(const Select& select) {
  const auto span_of = [](const Source& source) {
    return source.delay + source.window.span() + source.window.session_gap;
  };
  Duration first = span_of(select.sources[kFirstSlot]);
  if (const auto& pattern = select.pattern) {
    first = pattern->within * (std::ranges::any_of(pattern->steps, &Step::looks_back) ? 2 : 1);
  }
  // What is kept of the first source can depend on what it found in the others.
  Duration others{};
  for (std::size_t slot = kFirstSlot + 1; slot < select.sources.size(); ++slot) {
    others = std::max(others, span_of(select.sources[slot]));
  }
  return first + others + select.distinct.value_or(0us) +
         (select.alarm ? select.alarm->sustained : 0us);
}

std::string wordingOf(const Schema& schema) {
  std::string wording = lowerCase(schema.name) + '(';
  for (const Field& field : schema.fields) {
    wording += fmt::format("{} {},", lowerCase(field.name), typeName(field.type));
  }
  return wording + ')';
}

/// What the actions make the rule keep besides its columns.
std::string keptForActions(const syntax::Rule& written, const Select& select, std::size_t width) {
  std::string wording;
  for (const Expression& column : std::span(select.columns).subspan(width)) {
    const bool is_plain = column.op == Expression::Op::kField &&
                          select.sources[column.slot].kind != Source::Kind::kComputed;
    if (!is_plain) return written.actions_wording;
    wording += fmt::format("{}.{},", lowerCase(select.sources[column.slot].alias), column.position);
  }
  return wording;
}

}  // namespace

Lineage Genealogist::trace(const syntax::Rule& written, const Rule& rule) {
  Lineage lineage;
  std::string wording = written.query_wording;
  bool is_bounded = true;
  Duration inherited{};
  for (const Select& select : rule.selects) {
    lineage.span = std::max(lineage.span, spanOf(select));
    is_bounded = is_bounded && hasBoundedPast(select);
    for (const Source& source : select.sources) {
      const bool is_stream = source.kind == Source::Kind::kStream;
      if (is_stream || source.kind == Source::Kind::kTable) wording += wordingOf(*source.schema);
      if (!is_stream) continue;
      if (source.stream == stream::kRead) lineage.rests_on_reads = true;
      const auto feeder = traced_.find(source.stream);
      if (feeder == traced_.end()) continue;
      wording += std::to_string(feeder->second.rows_fingerprint);
      lineage.rests_on_reads = lineage.rests_on_reads || feeder->second.rests_on_reads;
      is_bounded = is_bounded && feeder->second.reach.has_value();
      inherited = std::max(inherited, feeder->second.reach.value_or(0us));
    }
  }
  lineage.span += rule.distinct.value_or(0us);
  if (is_bounded && inherited <= kLongestSpan) lineage.reach = lineage.span + inherited;
  lineage.rows_fingerprint = digestOf(wording);
  const std::size_t width = catalog_[rule.stream].fields.size();
  lineage.state_fingerprint =
      digestOf(fmt::format("{} {} {}", kRuleStateFormat, lineage.rows_fingerprint,
                           keptForActions(written, rule.selects[0], width)));
  return traced_[rule.stream] = lineage;
}

}  // namespace edge::rules::plan
