#include "rules/plan/types.h"

#include <fmt/core.h>

#include <algorithm>

namespace edge::rules::plan {
namespace {

using Op = Expression::Op;

struct FirstFault final : FaultSink {
  void onFault(const Location& where, std::string_view what) override {
    if (!error) error.emplace(where, std::string(what));
  }

  std::optional<Error> error;
};

bool convertsUnasked(Kind from, Kind to, bool constant) {
  if (from == to || from == Kind::kNull) return true;
  if (from == Kind::kInteger) return to == Kind::kReal;
  if (from != Kind::kText) return false;
  return to == Kind::kEpc || (constant && (to == Kind::kTime || to == Kind::kDuration));
}

bool convertsUnasked(const Expression& value, Type to) {
  const bool lists = value.type.kind == Kind::kList && to.kind == Kind::kList;
  return lists ? convertsUnasked(value.type.item, to.item, value.isConstant())
               : convertsUnasked(value.type.kind, to.kind, value.isConstant());
}

/// The one that the other would convert to, if any would.
Kind wider(Kind left, Kind right) { return convertsUnasked(left, right, true) ? right : left; }

Type wider(Type left, Type right) {
  return {wider(left.kind, right.kind), wider(left.item, right.item)};
}

/// What to tell someone who has `given` where `wanted` is needed.
std::string adviceOn(Type given, Type wanted) {
  if (wanted.kind == Kind::kDuration && (given == type::kInteger || given == type::kReal)) {
    return "; give it a unit, as in 5 SECONDS";
  }
  return given.kind != Kind::kNull && canCast(given, wanted) ? "; CAST can convert it" : "";
}

/// The function with kAny replaced by what these arguments make it.
Function specialised(Function function, const Expressions& arguments) {
  Type any;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const Type given = arguments[position].type;
    if (function.parameters[position] == type::kAny) any = wider(any, given);
    if (function.parameters[position] == type::kList) any = wider(any, {given.item});
  }
  const auto fill = [any](Type& type) {
    if (type == type::kList) type.item = any.kind;
    if (type == type::kAny) type = any;
  };
  std::ranges::for_each(function.parameters, fill);
  fill(function.result);
  return function;
}

std::string typeNames(std::span<const Type> types) {
  std::string text;
  for (const Type type : types) {
    text += (text.empty() ? "" : ", ") + (type == type::kAny ? "any" : typeName(type));
  }
  return "(" + text + ")";
}

[[noreturn]] void refuseCall(std::string_view name, const Expressions& arguments,
                             const Location& where) {
  std::vector<Type> given;
  for (const Expression& argument : arguments) given.push_back(argument.type);
  if (name == "LIKE" && given[0] == type::kEpc) {
    throw Error(where, "LIKE takes text; for an EPC use EPC_MATCHES(epc, 'urn:epc:idpat:...')");
  }
  std::string forms;
  for (const Function& function : allFunctions()) {
    if (function.name == name)
      forms += (forms.empty() ? "" : " or ") + typeNames(function.parameters);
  }
  throw Error(where, fmt::format("{} takes {}, not {}", name, forms, typeNames(given)));
}

void checkConstantArgument(const Function& function, const Expression& last) {
  if (function.check_last == nullptr || last.constant.isNull()) return;
  try {
    function.check_last(last.constant);
  } catch (const Error& error) {
    throw Error(last.where, error.what());
  }
}

}  // namespace

Expression constantOf(Value value, const Location& where) {
  return {.type = {value.kind()}, .constant = std::move(value), .where = where};
}

Type listOf(Type item, const Location& where) {
  if (item.kind == Kind::kList) throw Error(where, "a list cannot hold lists; || joins two");
  return {Kind::kList, item.kind};
}

Expression Typing::finish(Expression node) const {
  for (const Expression& operand : node.operands) {
    node.reads |= operand.reads;
    node.folds |= operand.folds;
    node.timely = node.timely || operand.timely;
  }
  if (!std::ranges::all_of(node.operands, &Expression::isConstant)) return node;
  FirstFault fault;
  Frame frame(0, kLongAgo, calendar_, fault);
  Expression constant = constantOf(compute(node, frame), node.where);
  if (fault.error) throw Error(*fault.error);
  constant.type = node.type;
  return constant;
}

Expression Typing::coerce(Expression value, Type to, std::string_view what) const {
  if (!convertsUnasked(value, to)) {
    throw Error(value.where, fmt::format("{} must be {}, not {}{}", what, typeName(to),
                                         typeName(value.type), adviceOn(value.type, to)));
  }
  return cast(std::move(value), to);
}

Expression Typing::cast(Expression value, Type to) const {
  if (!canCast(value.type, to)) {
    throw Error(value.where,
                fmt::format("cannot convert {} to {}", typeName(value.type), typeName(to)));
  }
  if (value.type == to || value.type == type::kAny || value.type == type::kList) {
    value.type = to;
    return value;
  }
  Expression node{.op = Op::kCall, .type = to, .function = &castFunction(), .where = value.where};
  node.operands.push_back(std::move(value));
  return finish(std::move(node));
}

Type Typing::unify(std::span<Expression* const> values) const {
  Type common;
  for (const Expression* value : values) common = wider(common, value->type);
  for (Expression* value : values) {
    if (!convertsUnasked(*value, common)) {
      throw Error(value->where, fmt::format("{} does not go with {}{}", typeName(value->type),
                                            typeName(common), adviceOn(value->type, common)));
    }
    *value = cast(std::move(*value), common);
  }
  return common;
}

Expression Typing::compare(Expression left, Outcomes outcomes, Expression right,
                           const Location& where) const {
  const Type common = unify(std::array{&left, &right});
  if (!hasOrder(common.kind) && outcomes != kEqual && outcomes != kUnequal) {
    throw Error(where, typeName(common) + " has no order; only = and <> compare it");
  }
  Expression node{.op = Op::kCompare, .type = type::kBoolean, .outcomes = outcomes, .where = where};
  node.operands.push_back(std::move(left));
  node.operands.push_back(std::move(right));
  return finish(std::move(node));
}

Expression Typing::call(std::string_view name, Expressions arguments, const Location& where) const {
  for (const Function& function : allFunctions()) {
    if (function.name != name || function.parameters.size() != arguments.size()) continue;
    const Function types = specialised(function, arguments);
    const auto fits = [](const Expression& value, Type to) { return convertsUnasked(value, to); };
    if (!std::ranges::equal(arguments, types.parameters, fits)) continue;
    Expression node{.op = Op::kCall, .type = types.result, .function = &function, .where = where};
    for (Expression& argument : arguments) {
      node.operands.push_back(cast(std::move(argument), types.parameters[node.operands.size()]));
    }
    checkConstantArgument(function, node.operands.back());
    return finish(std::move(node));
  }
  refuseCall(name, arguments, where);
}

}  // namespace edge::rules::plan
