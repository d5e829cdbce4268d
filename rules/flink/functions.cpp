// How an ExpressionWriter writes operators and functions. A fault must give NULL, as it does here.

#include <fmt/core.h>

#include <algorithm>

#include "rules/expression/function.h"
#include "rules/flink/expressions.h"
#include "rules/limits.h"

namespace edge::rules::flink {
namespace {

Sql finiteOrNull(const Sql& real) {
  return fmt::format("CASE WHEN ABS({0}) <= 1.7976931348623157E308 THEN {0} END", real);
}

/// `whole` is what becomes of `real` when that is in the range of `type`.
Sql wholeOrNull(const Sql& real, const Sql& whole, Type type) {
  const bool is_integer = type.kind == Kind::kInteger;
  return fmt::format("CASE WHEN ABS({}) {} {} THEN {} END", real, is_integer ? "<" : "<=",
                     realLiteral(is_integer ? kIntegerRange : kMostMicroseconds), whole);
}

Sql asDecimal(const Sql& integer) { return fmt::format("CAST({} AS DECIMAL(19, 0))", integer); }
Sql asDouble(const Sql& number) { return fmt::format("CAST({} AS DOUBLE)", number); }

/// Flink's own LIKE treats backslashes and line ends in ways of its own.
std::string regularExpressionOf(std::string_view pattern, std::optional<char> escape) {
  std::string regular = "(?s)^";
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool escaped = pattern[at] == escape && at + 1 < pattern.size();
    const char byte = pattern[escaped ? ++at : at];
    if (!escaped && (byte == '%' || byte == '_')) {
      regular += byte == '%' ? ".*" : ".";
      continue;
    }
    if (std::string_view("\\^$.|?*+()[]{}").find(byte) != std::string_view::npos) regular += '\\';
    regular += byte;
  }
  return regular + "(?!.)";
}

}  // namespace

Sql ExpressionWriter::call(const Expression& call) const {
  const std::string_view name = call.function->name;
  const Expressions& operands = call.operands;
  const Kind first = operands[0].type.kind;
  if (name == "CAST") return conversion(call);
  if (name == "IN") return membership(call);
  if (name == "LIKE") return like(call);
  if (name.find_first_of("+-*/%") == 0 || name == "ABS") return arithmetic(call);
  if (name == "EPC_SCHEME") return fmt::format("SPLIT_INDEX({}, ' ', 0)", key(operands[0]));
  if (name == "IS DISTINCT FROM") {
    return fmt::format("({} <> {})", groupKey({operands.data(), 1}), groupKey({&operands[1], 1}));
  }
  if (name == "NULLIF") {
    return fmt::format("CASE WHEN {} = {} THEN NULL ELSE {} END", key(operands[0]),
                       key(operands[1]), value(operands[0]));
  }
  const auto filled = [&](std::string_view form) {
    const std::vector<Sql> arguments = values(operands);
    return fmt::format(fmt::runtime(form), arguments.front(), arguments.back());
  };
  if (name == "NOT") return filled("(NOT {0})");
  if (name == "IS NULL") return filled("({0} IS NULL)");
  if (name == "SECONDS") return filled("(CAST({0} AS DOUBLE) / 1E6)");
  if (name == "STARTS_WITH") return filled("STARTSWITH({0}, {1})");
  if (name == "ENDS_WITH") return filled("ENDSWITH({0}, {1})");
  if (name == "||" && first == Kind::kText) return filled("({0} || {1})");
  if (name == "LENGTH" && first == Kind::kText) return filled("CAST(CHAR_LENGTH({0}) AS BIGINT)");
  if (name == "LENGTH") {
    return fmt::format("CAST(CARDINALITY({}) AS BIGINT)",
                       toSink(value(operands[0]), operands[0].type));
  }
  if ((name == "FLOOR" || name == "CEIL" || name == "ROUND") && operands.size() == 1) {
    Sql number = value(operands[0]);
    if (first == Kind::kInteger) return number;
    return wholeOrNull(number,
                       name == "ROUND" ? roundedWhole(number)
                                       : fmt::format("CAST({}({}) AS BIGINT)", name, number),
                       call.type);
  }
  refuse(call.where, name == "ROUND" ? "ROUND with digits" : fmt::format("the function {}", name));
}

Sql ExpressionWriter::arithmetic(const Expression& call) const {
  const std::string_view name = call.function->name;
  const std::vector<Sql> terms = values(call.operands);
  const bool in_reals = name == "/" || std::ranges::any_of(call.operands, [](const Expression& it) {
                          return it.type.kind == Kind::kReal;
                        });
  if (terms.size() == 1) {
    if (in_reals) return fmt::format("({}({}))", name, terms[0]);
    return narrowed(fmt::format("({}({}))", name, asDecimal(terms[0])), call.type);
  }
  if (name == "%") {
    if (in_reals) refuse(call.where, "% of a REAL");
    return fmt::format("CASE WHEN {1} <> 0 THEN MOD({0}, {1}) END", terms[0], terms[1]);
  }
  if (!in_reals) {
    return narrowed(fmt::format("({} {} {})", asDecimal(terms[0]), name, asDecimal(terms[1])),
                    call.type);
  }
  const Sql real = fmt::format("({} {} {})", asDouble(terms[0]), name, asDouble(terms[1]));
  return call.type.kind == Kind::kReal ? finiteOrNull(real)
                                       : wholeOrNull(real, roundedWhole(real), call.type);
}

Sql ExpressionWriter::conversion(const Expression& call) const {
  using enum Kind;
  const Type from = call.operands[0].type;
  const Kind to = call.type.kind;
  Sql given = value(call.operands[0]);
  if (from == call.type) return given;
  if (from.kind == kInteger && to == kReal) return asDouble(given);
  if (from.kind == kInteger && to == kText) return fmt::format("CAST({} AS STRING)", given);
  if (from.kind == kBoolean && to == kText) return fmt::format("LOWER(CAST({} AS STRING))", given);
  if (from.kind == kBoolean && to == kInteger) return fmt::format("CAST({} AS BIGINT)", given);
  if (from.kind == kReal && to == kInteger) {
    return wholeOrNull(given, fmt::format("CAST({} AS BIGINT)", given), call.type);
  }
  refuse(call.where, fmt::format("turning {} into {}", typeName(from), typeName(call.type)));
}

Sql ExpressionWriter::membership(const Expression& call) const {
  const Expression& sought = call.operands[0];
  const Expression& list = call.operands[1];
  Expressions items = list.operands;
  if (list.constant.kind() == Kind::kList) {
    for (const Value& item : list.constant.list()) {
      items.push_back({.type = sought.type, .constant = item, .where = list.where});
    }
  } else if (list.op != Expression::Op::kList) {
    refuse(call.where, "IN with a list that is not written out");
  }
  if (items.empty()) return "FALSE";
  std::vector<Sql> keys;
  keys.reserve(items.size());
  for (const Expression& item : items) keys.push_back(key(item));
  return fmt::format("({} IN ({}))", key(sought), joined(keys));
}

Sql ExpressionWriter::like(const Expression& call) const {
  const Expressions& operands = call.operands;
  const auto is_text = [](const Expression& it) { return it.constant.kind() == Kind::kText; };
  if (!std::all_of(operands.begin() + 1, operands.end(), is_text)) {
    refuse(call.where, "LIKE with a pattern that is not a constant");
  }
  std::optional<char> escape;
  if (operands.size() == 3) escape = operands[2].constant.text()[0];
  return fmt::format("REGEXP({}, {})", value(operands[0]),
                     textLiteral(regularExpressionOf(operands[1].constant.text(), escape)));
}

}  // namespace edge::rules::flink
