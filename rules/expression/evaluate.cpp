#include <array>

#include "rules/expression/expression.h"
#include "rules/expression/function.h"
#include "rules/limits.h"

namespace edge::rules {
namespace {

using Op = Expression::Op;

Value headerField(const Expression& expression, const Event& row) {
  if (&row == &absentRow()) return {};
  if (expression.op == Op::kUncertain) return Value::ofBoolean(row.uncertain);
  if (expression.op == Op::kTime) return Value::ofTime(row.time);
  return Value::ofTime(expression.op == Op::kStart ? row.start : row.end);
}

Value comparison(const Expression& expression, Frame& frame) {
  const Value left = evaluate(expression.operands[0], frame);
  const Value right = evaluate(expression.operands[1], frame);
  if (left.isNull() || right.isNull()) return {};
  return Value::ofBoolean(satisfies(left, expression.outcomes, right));
}

/// One operand that is `decisive` settles it, whatever NULLs there are.
Value connective(const Expression& expression, Frame& frame, bool decisive) {
  bool unknown = false;
  for (const Expression& operand : expression.operands) {
    Value truth = evaluate(operand, frame);
    if (truth.isNull()) {
      unknown = true;
    } else if (truth.boolean() == decisive) {
      return truth;
    }
  }
  return unknown ? Value() : Value::ofBoolean(!decisive);
}

Value firstCase(const Expressions& operands, Frame& frame) {
  for (std::size_t when = 0; when + 1 < operands.size(); when += 2) {
    if (isTrue(evaluate(operands[when], frame))) return evaluate(operands[when + 1], frame);
  }
  return evaluate(operands.back(), frame);
}

Value firstKnown(const Expressions& operands, Frame& frame) {
  for (const Expression& operand : operands) {
    if (Value value = evaluate(operand, frame); !value.isNull()) return value;
  }
  return {};
}

Value writtenList(const Expression& expression, Frame& frame) {
  std::vector<Value> items(expression.operands.size());
  evaluateAll(expression.operands, frame, items);
  return Value::ofList(std::move(items));
}

/// Whether all that `value` holds, written out, is at most `room` parts and `levels` deep.
bool isModest(const Value& value, int levels, std::size_t& room) {
  if (room-- == 0 || levels == 0) return false;
  if (value.kind() == Kind::kList) {
    for (const Value& item : value.list()) {
      if (!isModest(item, levels - 1, room)) return false;
    }
  } else if (value.kind() == Kind::kObject) {
    for (const Member& member : value.object()) {
      if (!isModest(member.value, levels - 1, room)) return false;
    }
  }
  return true;
}

Value writtenObject(const Expression& expression, Frame& frame) {
  std::vector<Member> members;
  members.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) {
    members.push_back({expression.keys[members.size()], evaluate(operand, frame)});
  }
  // A rule can wrap an object from a table and write it back, without end.
  Value object = Value::ofObject(std::move(members));
  if (std::size_t room = 2 * kLongestList; isModest(object, 2 * kDeepestNesting, room)) {
    return object;
  }
  return Call{expression, frame}.fail("the object is too large");
}

Value called(const Expression& expression, Frame& frame) {
  Call call{expression, frame};
  for (std::size_t position = 0; position < call.size(); ++position) {
    call.arguments[position] = evaluate(expression.operands[position], frame);
    if (call[position].isNull() && !expression.function->takes_null) return {};
  }
  try {
    return expression.function->apply(call);
  } catch (const Error& error) {
    return call.fail(error.what());
  }
}

}  // namespace

const Event& absentRow() {
  static const std::array<Value, kMostColumns> nulls;
  static const Event row{.fields = nulls};
  return row;
}

Value compute(const Expression& expression, Frame& frame) {
  switch (expression.op) {
    case Op::kConstant:
    case Op::kField:
      return evaluate(expression, frame);
    case Op::kTime:
    case Op::kStart:
    case Op::kEnd:
    case Op::kUncertain:
      return headerField(expression, *frame.rows[expression.slot]);
    case Op::kNow:
      return Value::ofTime(frame.now);
    case Op::kCompare:
      return comparison(expression, frame);
    case Op::kAnd:
    case Op::kOr:
      return connective(expression, frame, expression.op == Op::kOr);
    case Op::kCase:
      return firstCase(expression.operands, frame);
    case Op::kCoalesce:
      return firstKnown(expression.operands, frame);
    case Op::kList:
      return writtenList(expression, frame);
    case Op::kObject:
      return writtenObject(expression, frame);
    case Op::kCall:
      return called(expression, frame);
    case Op::kNested:
      return frame.nested[expression.position]->evaluate(frame);
  }
  return {};
}

}  // namespace edge::rules
