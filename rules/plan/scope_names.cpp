// What a name means in a QueryScope.

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "rules/plan/query_scope.h"

namespace edge::rules::plan {

std::optional<Expression> eventField(Slot slot, std::string_view name, const Location& where) {
  using enum Expression::Op;
  for (const auto& [word, op] :
       {std::pair{"time", kTime}, {"start", kStart}, {"end", kEnd}, {"uncertain", kUncertain}}) {
    if (!equalsIgnoringCase(name, word)) continue;
    return Expression{.op = op,
                      .type = op == kUncertain ? type::kBoolean : type::kTime,
                      .slot = slot,
                      .reads = only(slot),
                      .label = word,
                      .where = where};
  }
  return std::nullopt;
}

Expression QueryScope::name(const syntax::Expression& name) {
  if (std::optional<Expression> found = lookUp(name)) return std::move(*found);
  refuseName(name);
}

std::optional<Expression> QueryScope::lookUp(const syntax::Expression& name) {
  std::optional<Expression> found;
  if (!name.qualifier.empty()) {
    found = qualifiedField(name);
  } else {
    if (clause_ == Clause::kResult) found = column(name);
    if (!found) found = bareField(name);
    if (!found && clause_ != Clause::kResult) found = column(name);
  }
  if (found || outer_ == nullptr) return found;
  found = outer_->lookUp(name);
  if (found) {
    if (found->isFieldOf(kFirstSlot) && found->label.find('.') == std::string::npos) {
      found->label = (*this)[kFirstSlot].alias + "." + found->label;
    }
    outer_use_.reads |= found->reads;
    outer_use_.folds |= found->folds;
  }
  return found;
}

std::optional<Expression> QueryScope::fieldOf(Slot slot, std::string_view name,
                                              const Location& where) {
  Source& source = (*this)[slot];
  std::optional<Expression> field;
  if (const auto position = source.schema->find(name)) {
    source.used[*position] = 1;
    field = {.op = Expression::Op::kField,
             .type = source.schema->fields[*position].type,
             .slot = slot,
             .position = static_cast<std::uint32_t>(*position),
             .reads = only(slot),
             .label = source.schema->fields[*position].name,
             .where = where};
  } else if (source.kind == Source::Kind::kStream || source.kind == Source::Kind::kClock) {
    field = eventField(slot, name, where);
    // A filter sees the event before its DELAY has changed this.
    if (field && field->op == Expression::Op::kTime) field->timely = source.delay > 0us;
  }
  const bool alone = outer_ == nullptr && !written_.pattern && written_.relations.size() == 1;
  if (field && !alone && source.kind != Source::Kind::kList) {
    field->label = source.alias + "." + field->label;
  }
  return field;
}

std::optional<Expression> QueryScope::qualifiedField(const syntax::Expression& name) {
  const Visible* visible = withAlias(name.qualifier);
  if (visible == nullptr) return std::nullopt;
  if (!visible->hidden_because.empty()) {
    throw Error(name.where, fmt::format("{} has no fields here: {}", quote(name.qualifier),
                                        visible->hidden_because));
  }
  std::optional<Expression> field = fieldOf(visible->slot, name.name, name.where);
  if (!field) columnOf(*(*this)[visible->slot].schema, {name.name, name.where});
  return field;
}

std::optional<Expression> QueryScope::bareField(const syntax::Expression& name) {
  Expressions found;
  for (const auto& [slot, hidden_because] : visible_) {
    if (!hidden_because.empty()) continue;
    std::optional<Expression> field = fieldOf(slot, name.name, name.where);
    if (!field) continue;
    if ((*this)[slot].kind == Source::Kind::kList) return field;
    found.push_back(std::move(*field));
  }
  // A table's column that is called `start` is what its author means by that word.
  if (hasField(name.name)) {
    std::erase_if(found, [](const Expression& it) { return it.op != Expression::Op::kField; });
  }
  if (found.empty()) return std::nullopt;
  if (found.size() == 1) return std::move(found[0]);
  if (std::optional<Expression> shared = sharedField(name)) return shared;
  throw Error(name.where, fmt::format("{} could be {}; write one of them", quote(name.name),
                                      describe(found, " or ")));
}

std::optional<Expression> QueryScope::sharedField(const syntax::Expression& name) {
  if (pattern_ == nullptr ||
      std::ranges::none_of(written_.pattern->by, [&](const syntax::Name& by) {
        return equalsIgnoringCase(by.text, name.name);
      })) {
    return std::nullopt;
  }
  Expression any{.op = Expression::Op::kCoalesce, .where = name.where};
  for (const Step& step : pattern_->steps) {
    if (step.negated) continue;
    Expression field = *fieldOf(step.slot, name.name, name.where);
    if (within(only(step.slot), pattern_->certain)) return field;
    any.type = field.type;
    any.operands.push_back(std::move(field));
  }
  return planning_.checker.typing().finish(std::move(any));
}

std::optional<Expression> QueryScope::column(const syntax::Expression& name) {
  for (const syntax::SelectItem& item : columns_in_sight_) {
    if (!item.alias || !equalsIgnoringCase(item.alias->text, name.name)) continue;
    const Clause clause = std::exchange(clause_, std::min(clause_, Clause::kSelect));
    Expression written_out = checkColumn(item);
    clause_ = clause;
    return written_out;
  }
  return std::nullopt;
}

Expression QueryScope::checkColumn(const syntax::SelectItem& item) {
  // A column sees only those before it, so writing one out cannot go on for ever.
  const auto in_sight = std::exchange(columns_in_sight_, {written_.items.data(), &item});
  Expression checked = check(item.value);
  columns_in_sight_ = in_sight;
  return checked;
}

bool QueryScope::hasField(std::string_view name) {
  return std::ranges::any_of(visible_, [&](const Visible& visible) {
    return visible.hidden_because.empty() && (*this)[visible.slot].schema->find(name);
  });
}

Expressions QueryScope::expand(const syntax::Expression& star) {
  Expressions fields;
  for (const auto& [slot, hidden_because] : visible_) {
    const Source& source = (*this)[slot];
    if (!hidden_because.empty()) continue;
    if (!star.qualifier.empty() && !equalsIgnoringCase(star.qualifier, source.alias)) continue;
    for (const Field& field : source.schema->fields) {
      fields.push_back(*fieldOf(slot, field.name, star.where));
    }
  }
  if (!star.qualifier.empty() && fields.empty()) {
    qualifiedField(star);
    refuseName(star);
  }
  return fields;
}

void QueryScope::refuseName(const syntax::Expression& name) {
  std::vector<std::string> aliases;
  std::vector<std::string> fields{"time", "start", "end", "uncertain"};
  for (QueryScope* scope = this; scope != nullptr; scope = scope->outer_) {
    for (const Visible& visible : scope->visible_) {
      const Source& source = (*this)[visible.slot];
      aliases.push_back(source.alias);
      if (equalsIgnoringCase(source.schema->name, name.qualifier)) {
        throw Error(name.where, fmt::format("{} is called {} here", quote(name.qualifier),
                                            quote(source.alias)));
      }
      if (!visible.hidden_because.empty()) continue;
      for (const Field& field : source.schema->fields) fields.push_back(field.name);
    }
  }
  if (!name.qualifier.empty()) {
    throw Error(name.where, fmt::format("nothing here is called {}{}", quote(name.qualifier),
                                        didYouMean(name.qualifier, aliases)));
  }
  for (const auto& [value, alias] : columns_in_sight_) {
    if (alias) fields.push_back(alias->text);
  }
  std::erase_if(fields, [&](const std::string& it) { return equalsIgnoringCase(it, name.name); });
  std::string hint = didYouMean(name.name, fields);
  if (name.quoted) hint = "; text goes between single quotes" + hint;
  throw Error(name.where, fmt::format("there is no field {}{}", quote(name.name), hint));
}

}  // namespace edge::rules::plan
