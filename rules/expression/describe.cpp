#include <fmt/core.h>

#include "rules/expression/expression.h"
#include "rules/expression/function.h"

namespace edge::rules {
namespace {

/// Whole and unambiguous, because equal descriptions are taken for equal expressions.
std::string literalOf(const Value& value) {
  std::string text;
  switch (value.kind()) {
    case Kind::kNull:
      return "NULL";
    case Kind::kList:
      for (const Value& item : value.list()) text += (text.empty() ? "" : ", ") + literalOf(item);
      return "[" + text + "]";
    case Kind::kObject:
      for (const auto& [name, member] : value.object()) {
        text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", literalOf(Value::ofText(name)),
                            literalOf(member));
      }
      return "{" + text + "}";
    case Kind::kEpc:
      return "'" + value.epc().text() + "'";
    case Kind::kText:
    case Kind::kTime:
      for (const char byte : textOf(value, {})) text.append(byte == '\'' ? 2 : 1, byte);
      return "'" + text + "'";
    default:
      return textOf(value, {});
  }
}

bool isInfix(const Expression& expression) {
  using enum Expression::Op;
  if (expression.op != kCall) {
    return expression.op == kCompare || expression.op == kAnd || expression.op == kOr;
  }
  const std::string_view name = expression.function->name;
  const bool is_symbol = name.find_first_of("+-*/%|") == 0;
  return expression.operands.size() == 2 &&
         (is_symbol || name == "IN" || name == "LIKE" || name == "IS DISTINCT FROM");
}

std::string describeCall(const Expression& call, Naming naming) {
  const std::string_view name = call.function->name;
  if (isInfix(call)) return describe(call.operands, fmt::format(" {} ", name), naming);
  const std::string arguments = describe(call.operands, ", ", naming);
  if (name == "IS NULL") return "(" + arguments + " IS NULL)";
  if (name == "CAST") return fmt::format("CAST({} AS {})", arguments, typeName(call.type));
  return fmt::format("{}({})", name, arguments);
}

std::string describeCase(const Expressions& operands, Naming naming) {
  std::string text = "CASE";
  for (std::size_t when = 0; when + 1 < operands.size(); when += 2) {
    text += fmt::format(" WHEN {} THEN {}", describe(operands[when], naming),
                        describe(operands[when + 1], naming));
  }
  return fmt::format("{} ELSE {} END", text, describe(operands.back(), naming));
}

std::string describeObject(const Expression& object, Naming naming) {
  std::string text;
  for (std::size_t member = 0; member < object.keys.size(); ++member) {
    text += fmt::format("{}{}: {}", member == 0 ? "" : ", ",
                        literalOf(Value::ofText(object.keys[member])),
                        describe(object.operands[member], naming));
  }
  return "{" + text + "}";
}

}  // namespace

std::string describe(const Expression& expression, Naming naming) {
  using enum Expression::Op;
  const Expressions& operands = expression.operands;
  switch (expression.op) {
    case kConstant:
      return literalOf(expression.constant);
    case kCompare:
      return describe(operands, fmt::format(" {} ", kComparisonSymbols.at(expression.outcomes)),
                      naming);
    case kAnd:
      return describe(operands, " AND ", naming);
    case kOr:
      return describe(operands, " OR ", naming);
    case kCase:
      return describeCase(operands, naming);
    case kCoalesce:
      return "COALESCE(" + describe(operands, ", ", naming) + ")";
    case kList:
      return "[" + describe(operands, ", ", naming) + "]";
    case kObject:
      return describeObject(expression, naming);
    case kCall:
      return describeCall(expression, naming);
    default:
      if (naming == Naming::kAsWritten) return expression.label;
      return fmt::format("#{}.{}", indexOf(expression.op), expression.position);
  }
}

std::string describe(std::span<const Expression> expressions, std::string_view separator,
                     Naming naming) {
  std::string text;
  for (const Expression& expression : expressions) {
    if (&expression != expressions.data()) text += separator;
    const bool binds_tighter = separator == ", " || expressions.size() == 1 ||
                               (separator == " AND " && expression.op != Expression::Op::kOr);
    const bool bracketed = isInfix(expression) && !binds_tighter;
    text += bracketed ? "(" + describe(expression, naming) + ")" : describe(expression, naming);
  }
  return text;
}

}  // namespace edge::rules
