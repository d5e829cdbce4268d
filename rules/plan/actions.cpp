#include "rules/plan/actions.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.h"

namespace edge::rules::plan {
namespace {

Expression resultColumn(const Schema& row, std::size_t position, const Location& where) {
  return {.op = Expression::Op::kField,
          .type = row.fields[position].type,
          .slot = kResultSlot,
          .position = static_cast<std::uint32_t>(position),
          .reads = only(kResultSlot),
          .label = row.fields[position].name,
          .where = where};
}

class ActionScope final : public Scope {
 public:
  ActionScope(const Schema& row, SelectPlanner* select) : row_(row), select_(select) {}

  Expression name(const syntax::Expression& name) override {
    if (name.qualifier.empty()) {
      if (const auto column = row_.find(name.name)) return resultColumn(row_, *column, name.where);
      if (auto field = eventField(kResultSlot, name.name, name.where)) return std::move(*field);
      if (select_ == nullptr) columnOf(row_, {name.name, name.where});
    }
    return fromSelect(name);
  }
  Expression aggregate(const syntax::Expression& call) override { return fromSelect(call); }
  Expression subquery(const syntax::Expression& written) override { return fromSelect(written); }

 private:
  Expression fromSelect(const syntax::Expression& written) {
    if (select_ != nullptr) return select_->addHiddenColumn(written);
    throw Error(written.where,
                "after UNION an action sees only the columns; make this one of them");
  }

  const Schema& row_;
  SelectPlanner* select_;
};

/// What the target can check before any row comes. `value` is null inside a constant.
EmitArgument argumentOf(std::string name, const syntax::Expression& written,
                        const Expression* value, const Value* constant) {
  using enum syntax::Expression::Form;
  if (value != nullptr && value->isConstant()) constant = &value->constant;
  EmitArgument argument{std::move(name), written.where,
                        value != nullptr ? value->type : Type{constant->kind()}};
  if (constant != nullptr) argument.constant = *constant;
  // Unless it was converted to go with its neighbours.
  argument.written_out = (written.form == kList || written.form == kObject) &&
                         (constant != nullptr || value->op != Expression::Op::kCall);
  for (std::size_t part = 0; argument.written_out && part < written.operands.size(); ++part) {
    const bool is_list = written.form == kList;
    const Value* inner = constant == nullptr ? nullptr
                         : is_list           ? &constant->list()[part]
                                             : &constant->object()[part].value;
    EmitArgument& added = argument.parts.emplace_back(
        argumentOf(is_list ? "" : written.keys[part].text, written.operands[part],
                   inner != nullptr ? nullptr : &value->operands[part], inner));
    if (!is_list) added.where = written.keys[part].where;
  }
  return argument;
}

void planEmit(const syntax::Action& written, const Schema& row, Action& action) {
  action.clause = {row.name, written.target.text, written.target.where, {}, &row};
  for (std::size_t position = 0; position < written.arguments.size(); ++position) {
    const auto& [name, value] = written.arguments[position];
    EmitArgument& added = action.clause.arguments.emplace_back(
        argumentOf(name.text, value, &action.arguments[position], nullptr));
    added.where = name.where;
  }
}

void planWrite(const syntax::Action& written, const Schema& row, const Schema& table,
               const Typing& typing, Action& action) {
  const Location& where = written.target.where;
  for (const syntax::Argument& argument : written.arguments) {
    action.columns.push_back(columnOf(table, argument.name));
  }
  for (std::uint32_t column = 0; column < table.fields.size(); ++column) {
    const Field& field = table.fields[column];
    if (const auto same = row.find(field.name); same && written.arguments.empty()) {
      action.columns.push_back(column);
      action.arguments.push_back(resultColumn(row, *same, where));
    }
    if (action.kind == ActionKind::kInsert && field.required &&
        std::ranges::count(action.columns, column) == 0) {
      throw Error(where,
                  fmt::format("{} needs a value for {}", quote(table.name), quote(field.name)));
    }
  }
  if (action.columns.empty()) throw Error(where, "the rule has none of this table's columns");
  for (std::size_t position = 0; position < action.columns.size(); ++position) {
    const Field& field = table.fields[action.columns[position]];
    Expression& value = action.arguments[position];
    value = typing.coerce(std::move(value), field.type, quote(field.name));
  }
}

}  // namespace

Action planAction(const syntax::Action& written, const Schema& row, SelectPlanner* select,
                  Relations& relations, Checker& checker) {
  ActionScope scope(row, select);
  Action action{written.kind};
  std::set<std::string> given;
  for (const auto& [name, value] : written.arguments) {
    // Extensions are told apart by case.
    const bool has_prefix = name.text.find(':') != std::string::npos;
    if (!given.insert(has_prefix ? name.text : lowerCase(name.text)).second) {
      throw Error(name.where, quote(name.text) + " is given twice");
    }
    action.arguments.push_back(checker.check(value, scope));
  }
  if (written.when) action.when = checker.checkCondition(*written.when, scope);
  if (written.kind == ActionKind::kEmit) {
    planEmit(written, row, action);
  } else {
    action.table = relations.findWritableTable(written.target);
    planWrite(written, row, relations[action.table].schema, checker.typing(), action);
  }
  return action;
}

}  // namespace edge::rules::plan
