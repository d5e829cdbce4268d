#include "rules/flink/summary.h"

#include <fmt/core.h>

#include "rules/expression/function.h"

namespace edge::rules::flink {
namespace {

std::string_view extremeOf(AggregateKind kind) {
  return kind == AggregateKind::kMin || kind == AggregateKind::kFirst ? "MIN" : "MAX";
}

}  // namespace

Sql Summary::filterOf(const plan::Aggregate& aggregate) const {
  return aggregate.filter ? expressions_.value(*aggregate.filter) : "TRUE";
}

Sql Summary::called(std::string_view function, const Sql& argument, const Sql& filter,
                    bool distinct) const {
  return fmt::format(
      "{}({}{}){}", function, distinct ? "DISTINCT " : "",
      filter == "TRUE" ? argument : fmt::format("CASE WHEN {} THEN {} END", filter, argument),
      over_);
}

/// Flink's FIRST_VALUE and LAST_VALUE go by arrival and skip NULLs, so the value rides behind its
/// row's order through MIN or MAX.
Sql Summary::picked(std::string_view extreme, const Sql& value, Type type,
                    const Sql& filter) const {
  const Sql tagged = fmt::format("`$order` || COALESCE('=' || CAST({} AS STRING), '')", value);
  return fmt::format("CAST(REGEXP_EXTRACT({}, '(?s)=(.*)', 1) AS {})",
                     called(extreme, tagged, filter), sqlType(type));
}

Sql Summary::total(const plan::Aggregate& aggregate) const {
  const Type type = aggregate.argument.type;
  const Sql term = expressions_.value(aggregate.argument);
  const Sql filter = filterOf(aggregate);
  const bool is_real = type.kind == Kind::kReal;
  Sql sum = called("SUM", is_real ? term : fmt::format("CAST({} AS DECIMAL(38, 0))", term), filter);
  if (aggregate.shape.kind == AggregateKind::kSum) return is_real ? sum : narrowed(sum, type);
  const Sql mean = fmt::format("(CAST({} AS DOUBLE) / {})", sum, called("COUNT", term, filter));
  return type.kind == Kind::kDuration ? roundedWhole(mean) : mean;
}

Sql Summary::value(const plan::Aggregate& aggregate) const {
  using enum AggregateKind;
  const Expression& argument = aggregate.argument;
  const auto [kind, argument_kind, distinct] = aggregate.shape;
  const Sql filter = filterOf(aggregate);
  if (kind == kCount) {
    return called("COUNT", distinct ? expressions_.key(argument) : expressions_.value(argument),
                  filter, distinct);
  }
  if ((kind == kSum || kind == kMean) && !distinct) return total(aggregate);
  if ((kind == kFirst || kind == kLast) && !distinct) {
    return picked(extremeOf(kind), expressions_.value(argument), argument.type, filter);
  }
  if ((kind != kMin && kind != kMax) || argument_kind == Kind::kEpc) {
    refuse(argument.where, aggregate.label);
  }
  const Sql term = expressions_.value(argument);
  if (argument_kind != Kind::kText) return called(extremeOf(kind), term, filter);
  return fmt::format("DECODE(UNHEX({}), 'UTF-8')",
                     called(extremeOf(kind), "HEX(" + term + ")", filter));
}

Sql Summary::identity(const plan::Aggregate& aggregate) const {
  return picked(extremeOf(aggregate.shape.kind), expressions_.identity(aggregate.argument),
                type::kText, filterOf(aggregate));
}

}  // namespace edge::rules::flink
