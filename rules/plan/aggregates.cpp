#include "rules/plan/aggregates.h"

#include <fmt/core.h>

#include <array>

#include "core/text.h"
#include "rules/plan/types.h"

namespace edge::rules::plan {
namespace {

/// In the order of AggregateKind.
constexpr std::array<std::string_view, 16> kAggregateNames{
    "COUNT",           "SUM",        "AVG",      "VARIANCE", "STDDEV",
    "VAR_POP",         "STDDEV_POP", "MKT",      "MIN",      "MAX",
    "FIRST",           "LAST",       "PREVIOUS", "COLLECT",  "CUMULATIVE_TIME",
    "CONSECUTIVE_TIME"};

Type resultOf(AggregateKind kind, const Expression& argument) {
  using enum AggregateKind;
  const Type given = argument.type;
  const auto need = [&](bool suits, std::string_view what) {
    if (suits || given == type::kAny) return;
    throw Error(argument.where,
                fmt::format("{} takes {}, not {}", kAggregateNames.at(indexOf(kind)), what,
                            typeName(given)));
  };
  const bool is_number = given == type::kInteger || given == type::kReal;
  switch (kind) {
    case kCount:
      return type::kInteger;
    case kSum:
    case kMean:
      need(is_number || given == type::kDuration, "numbers or durations");
      return kind == kMean && is_number ? type::kReal : given;
    case kMin:
    case kMax:
      need(hasOrder(given.kind), "values that have an order");
      return given;
    case kFirst:
    case kLast:
    case kPrevious:
      return given;
    case kCollect:
      return listOf(given, argument.where);
    case kCumulativeTime:
    case kConsecutiveTime:
      need(given == type::kBoolean, "a condition");
      return type::kDuration;
    default:
      need(is_number, "numbers");
      return type::kReal;
  }
}

}  // namespace

std::optional<AggregateKind> aggregateKindOf(std::string_view name) {
  for (std::size_t kind = 0; kind < kAggregateNames.size(); ++kind) {
    if (equalsIgnoringCase(name, kAggregateNames.at(kind))) return static_cast<AggregateKind>(kind);
  }
  return std::nullopt;
}

std::vector<std::string_view> aggregateNames() {
  return {kAggregateNames.begin(), kAggregateNames.end()};
}

Type completeAggregate(Aggregate& aggregate, const Location& where) {
  AggregateShape& shape = aggregate.shape;
  const std::string_view name = kAggregateNames.at(indexOf(shape.kind));
  if (shape.distinct && shape.keepsNull()) {
    throw Error(where,
                fmt::format("{} depends on the order of rows, so it takes no DISTINCT", name));
  }
  shape.argument = aggregate.argument.type.kind;
  aggregate.label = fmt::format("{}({}{})", name, shape.distinct ? "DISTINCT " : "",
                                aggregate.isCountOfAll() ? "*" : describe(aggregate.argument));
  if (aggregate.filter) aggregate.label += " FILTER (WHERE " + describe(*aggregate.filter) + ")";
  return resultOf(shape.kind, aggregate.argument);
}

}  // namespace edge::rules::plan
