#include <algorithm>
#include <cmath>

#include "tests/rules/reference/past.h"
#include "tests/rules/reference/print.h"
#include "tests/rules/reference/terms.h"

namespace edge::reference {
namespace {

double sumOf(const Values& values, const std::function<double(double)>& each) {
  double sum = 0;
  for (const Value& value : values) sum += each(value.number());
  return sum;
}

Value ofNumbers(const std::string& function, const Values& values) {
  const auto count = static_cast<double>(values.size());
  const double sum = sumOf(values, [](double x) { return x; });
  if (function == "SUM") {
    return values[0].kind() == Kind::kReal ? Value::ofReal(sum)
                                           : Value::ofInteger(std::llround(sum));
  }
  if (function == "AVG") return Value::ofReal(sum / count);
  if (function == "MKT") {
    constexpr double kFreezing = 273.15;
    const double rates =
        sumOf(values, [](double x) { return std::exp(-10'000 / (x + kFreezing)); });
    return Value::ofReal(-10'000 / std::log(rates / count) - kFreezing);
  }
  const double freedom = function.ends_with("_POP") ? count : count - 1;
  if (freedom == 0) return {};
  const double variance =
      sumOf(values, [&](double x) { return std::pow(x - sum / count, 2); }) / freedom;
  return Value::ofReal(function.starts_with("STDDEV") ? std::sqrt(variance) : variance);
}

Value ofValues(const Aggregate& call, const Values& all) {
  const std::string& function = call.function;
  if (function == "FIRST") return all.empty() ? Value() : all.front();
  if (function == "LAST") return all.empty() ? Value() : all.back();
  if (function == "PREVIOUS") return all.size() < 2 ? Value() : all[all.size() - 2];
  Values values;
  for (const Value& value : all) {
    if (value.isNull() || (call.distinct && std::ranges::count(values, value) > 0)) continue;
    values.push_back(value);
  }
  if (function == "COUNT") return Value::ofInteger(std::ssize(values));
  if (function == "COLLECT") return Value::ofList(values);
  if (values.empty()) return {};
  const auto less = [](const Value& left, const Value& right) { return order(left, right) < 0; };
  if (function == "MIN") return *std::ranges::min_element(values, less);
  if (function == "MAX") return *std::ranges::max_element(values, less);
  return ofNumbers(function, values);
}

/// `ends` has one more item than `truths`: the moment to which the newest truth lasts.
Value timeHeld(bool consecutive, const Values& truths, const std::vector<Time>& ends) {
  Duration total{};
  for (std::size_t i = 0; i < truths.size(); ++i) {
    if (truths[i] == Value::ofBoolean(true)) {
      total += ends[i + 1] - ends[i];
    } else if (consecutive) {
      total = 0s;
    }
  }
  return Value::ofDuration(total);
}

Value evaluateAggregate(const Aggregate& call, const Scope& scope) {
  Values values;
  std::vector<Time> ends;
  const bool is_timed = call.function.ends_with("_TIME");
  for (const Tuple& member : scope.group) {
    if (call.step && member[*call.step] == nullptr) continue;
    const Scope each{scope.past, member};
    if (call.filter && !call.filter->holds(each)) continue;
    values.push_back(call.argument ? call.argument->value(each) : Value::ofInteger(1));
    if (is_timed) ends.push_back(member[call.step.value_or(0)]->end);
  }
  if (!is_timed) return ofValues(call, values);
  if (!ends.empty()) ends.push_back(scope.at_step ? scope.past->now : ends.back());
  return timeHeld(call.function == "CONSECUTIVE_TIME", values, ends);
}

}  // namespace

Term aggregate(const Aggregate& call) {
  const std::string everything = call.step ? aliasOf(*call.step) : "*";
  std::string sql = call.function + (call.distinct ? "(DISTINCT " : "(") +
                    (call.argument ? call.argument->sql : everything) + ")";
  if (call.filter) sql += " FILTER (WHERE " + call.filter->sql + ")";
  return {.sql = sql,
          .value = [call](const Scope& scope) { return evaluateAggregate(call, scope); },
          .aggregated = 1U << call.step.value_or(0)};
}

}  // namespace edge::reference
