#include "rules/flink/expressions.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/expression/function.h"
#include "rules/flink/identity.h"
#include "rules/limits.h"

namespace edge::rules::flink {
namespace {

using Op = Expression::Op;

/// A guard against overflow repeats its operand, so a long chain of operations doubles each time.
constexpr std::size_t kLongestExpression = 200'000;

Sql constantSql(const Expression& expression) {
  const Value& value = expression.constant;
  switch (value.kind()) {
    case Kind::kNull:
      return nullOf(expression.type);
    case Kind::kBoolean:
      return value.boolean() ? "TRUE" : "FALSE";
    case Kind::kReal:
      return realLiteral(value.real());
    case Kind::kText:
      return textLiteral(value.text());
    case Kind::kEpc:
      return textLiteral(value.epc().text());
    case Kind::kList:
    case Kind::kObject:
      refuse(expression.where, "a written list or object");
    default:
      return integerLiteral(value.integer());
  }
}

bool isAsciiConstant(const Expression& text) {
  return text.constant.kind() == Kind::kText &&
         std::ranges::none_of(text.constant.text(), [](char byte) { return (byte & 0x80) != 0; });
}

}  // namespace

std::string slotColumn(Slot slot, std::string_view field) {
  return fmt::format("s{}${}", slot, field);
}

std::string identityColumn(std::string_view column) { return fmt::format("{}$id", column); }

std::string fieldName(const plan::Source& source, std::size_t position) {
  if (source.schema == nullptr) return std::to_string(position);
  checkName(source.schema->fields[position].name, source.where);
  return source.schema->fields[position].name;
}

ExpressionWriter ExpressionWriter::with(Slots slots, std::string_view table) const {
  ExpressionWriter writer = *this;
  for (std::size_t slot = 0; slot < select_->sources.size(); ++slot) {
    if (within(only(slot), slots)) writer.tables_[static_cast<Slot>(slot)] = table;
  }
  return writer;
}

Sql ExpressionWriter::column(Slot slot, std::string_view field) const {
  const auto table = tables_.find(slot);
  return (table == tables_.end() ? "" : table->second + ".") + backticked(slotColumn(slot, field));
}

Expression ExpressionWriter::fieldOf(Slot slot, std::uint32_t position) const {
  const plan::Source& source = select_->sources[slot];
  return {.op = Op::kField,
          .type = source.schema->fields[position].type,
          .slot = slot,
          .position = position,
          .where = source.where};
}

Sql ExpressionWriter::value(const Expression& expression) const {
  if (!translates(expression.type)) {
    refuse(expression.where, "a value of type " + typeName(expression.type));
  }
  Sql sql = written(expression);
  if (sql.size() > kLongestExpression) refuse(expression.where, "an expression this long");
  return sql;
}

std::vector<Sql> ExpressionWriter::values(std::span<const Expression> expressions) const {
  std::vector<Sql> all;
  all.reserve(expressions.size());
  for (const Expression& expression : expressions) all.push_back(value(expression));
  return all;
}

Sql ExpressionWriter::written(const Expression& expression) const {
  switch (expression.op) {
    case Op::kConstant:
      return constantSql(expression);
    case Op::kField:
      return column(expression.slot,
                    fieldName(select_->sources[expression.slot], expression.position));
    case Op::kTime:
      return column(expression.slot, "time");
    case Op::kStart:
      return column(expression.slot, "start");
    case Op::kEnd:
      return column(expression.slot, "end");
    case Op::kCompare:
      return comparison(expression);
    case Op::kAnd:
      return "(" + allOf(values(expression.operands)) + ")";
    case Op::kOr:
      return "(" + joined(values(expression.operands), " OR ") + ")";
    case Op::kCase:
    case Op::kCoalesce:
      return choice(expression, &ExpressionWriter::value);
    case Op::kCall:
      return call(expression);
    case Op::kNow:
      if (tables_.empty()) return "`$time`";
      refuse(expression.where, "NOW() in the condition of a join or a step");
    case Op::kUncertain:
      refuse(expression.where, "uncertain, which needs to know of outages,");
    case Op::kNested:
      refuse(expression.where, "a subquery, or an aggregate of a step,");
    default:
      refuse(expression.where, "a written list or object");
  }
}

Sql ExpressionWriter::choice(const Expression& expression, Write write) const {
  const Expressions& operands = expression.operands;
  Sql sql = "CASE";
  for (std::size_t next = 0; next + 1 < operands.size(); ++next) {
    const Sql condition = expression.op == Op::kCase ? value(operands[next++])
                                                     : value(operands[next]) + " IS NOT NULL";
    sql += fmt::format(" WHEN {} THEN {}", condition, (this->*write)(operands[next]));
  }
  if (operands.size() == 1) return (this->*write)(operands[0]);
  return fmt::format("CAST({} ELSE {} END AS {})", sql, (this->*write)(operands.back()),
                     sqlType(expression.type));
}

Sql ExpressionWriter::identity(const Expression& expression) const {
  if (expression.op == Op::kField) {
    const plan::Source& source = select_->sources[expression.slot];
    return column(expression.slot, identityColumn(fieldName(source, expression.position)));
  }
  if (expression.op == Op::kCase || expression.op == Op::kCoalesce) {
    return choice(expression, &ExpressionWriter::identity);
  }
  if (!expression.isConstant()) refuse(expression.where, "an EPC that is computed");
  const Value& epc = expression.constant;
  return epc.isNull() ? nullOf(type::kText) : textLiteral(identityOf(epc.epc()));
}

Sql ExpressionWriter::key(const Expression& expression) const {
  if (expression.type.kind == Kind::kList) refuse(expression.where, "comparing lists");
  if (expression.type.kind == Kind::kEpc) {
    *compares_epcs_ = true;
    return identity(expression);
  }
  if (expression.type.kind != Kind::kReal) return value(expression);
  // Minus zero has other bits than zero.
  return fmt::format("CASE WHEN {0} = 0 THEN '0' ELSE CAST({0} AS STRING) END", value(expression));
}

Sql ExpressionWriter::groupKey(std::span<const Expression> expressions) const {
  std::vector<Sql> parts;
  for (const Expression& expression : expressions) {
    parts.push_back(fmt::format("COALESCE(HEX(CAST({} AS STRING)), 'null')", key(expression)));
  }
  return parts.empty() ? "''" : joined(parts, " || ' ' || ");
}

Sql ExpressionWriter::comparison(const Expression& expression) const {
  const Expressions& sides = expression.operands;
  const bool orders = expression.outcomes != kEqual && expression.outcomes != kUnequal;
  const auto side = [&](const Expression& it) {
    const Kind kind = it.type.kind;
    if (kind == Kind::kEpc && orders) refuse(expression.where, "the order of EPCs");
    if (kind == Kind::kEpc || kind == Kind::kList) return key(it);
    // Java orders some characters differently than their bytes are.
    const bool by_bytes =
        kind == Kind::kText && orders && std::ranges::none_of(sides, isAsciiConstant);
    return by_bytes ? "HEX(" + value(it) + ")" : value(it);
  };
  return fmt::format("({} {} {})", side(sides[0]), kComparisonSymbols.at(expression.outcomes),
                     side(sides[1]));
}

}  // namespace edge::rules::flink
