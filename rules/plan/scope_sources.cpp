// How sources enter a QueryScope.

#include <fmt/core.h>

#include "core/text.h"
#include "rules/plan/query_scope.h"

namespace edge::rules::plan {

Slot QueryScope::newSlot(Source source) {
  std::deque<Source>& sources = planning_.select.sources;
  if (sources.size() > kMostSources) {
    throw Error(source.where,
                fmt::format("a SELECT with its subqueries has at most {} sources", kMostSources));
  }
  own_ |= only(sources.size());
  sources.push_back(std::move(source));
  return static_cast<Slot>(sources.size() - 1);
}

Slot QueryScope::addSource(Source source) {
  if (withAlias(source.alias) != nullptr) {
    throw Error(source.where, fmt::format("{} is here twice; give each a name of its own after it",
                                          quote(source.alias)));
  }
  source.used.resize(source.schema->fields.size());
  return visible_.emplace_back(Visible{newSlot(std::move(source))}).slot;
}

Slot QueryScope::addRelation(const syntax::Relation& relation) {
  Source source{
      .alias = relation.alias.text, .where = relation.name.where, .delay = relation.delay};
  if (relation.every > 0us) {
    if (outer_ != nullptr || !visible_.empty())
      throw Error(source.where, "EVERY stands right after a rule's FROM");
    source.kind = Source::Kind::kClock;
    source.period = relation.every;
    source.schema = &planning_.select.item_schemas.emplace_back(Schema{"EVERY"});
    return addSource(std::move(source));
  }
  if (relation.unnest) {
    source.kind = Source::Kind::kList;
    source.list = check(*relation.unnest);
    if (source.list->type.kind != Kind::kList) {
      throw Error(source.list->where, "UNNEST takes a list, not " + typeName(source.list->type));
    }
    source.schema = &planning_.select.item_schemas.emplace_back(
        Schema{source.alias, {{source.alias, {source.list->type.item}}}});
    return addSource(std::move(source));
  }
  const auto found = planning_.relations.find(relation.name);
  if (const auto* id = std::get_if<TableId>(&found)) {
    if (relation.window || relation.delay > 0us) {
      throw Error(source.where,
                  quote(relation.name.text) + " is a table, so it takes no window or DELAY");
    }
    Table& table = planning_.relations[*id];
    table.is_read = true;
    source.kind = Source::Kind::kTable;
    source.table = *id;
    source.schema = &table.schema;
    if (relation.as_of) {
      table.looked_back = true;
      source.as_of =
          planning_.checker.typing().coerce(check(*relation.as_of), type::kTime, "AS OF");
    }
    return addSource(std::move(source));
  }
  if (relation.as_of) throw Error(relation.as_of->where, "only a table can be read AS OF a time");
  source.kind = Source::Kind::kStream;
  source.stream = std::get<StreamId>(found);
  source.schema = &planning_.relations.schemaOf(source.stream);
  const Slot slot = addSource(std::move(source));
  if (relation.window) {
    (*this)[slot].window = relation.window->shape;
    // A partition is of one stream, whatever stands before it.
    const auto others = std::exchange(visible_, {visible_.back()});
    for (const syntax::Expression& key : relation.window->partition) {
      Expression checked = check(key);
      (*this)[slot].partition.push_back(std::move(checked));
    }
    visible_ = others;
  }
  return slot;
}

Slot QueryScope::addStep(const syntax::PatternNode& step) {
  if (std::holds_alternative<TableId>(planning_.relations.find(step.stream))) {
    throw Error(step.stream.where, "a step takes a stream; JOIN a table after the pattern");
  }
  return addRelation({.name = step.stream, .alias = step.alias});
}

void QueryScope::hide(Slot slot, std::string_view why) {
  for (Visible& visible : visible_) {
    if (visible.slot == slot) visible.hidden_because = why;
  }
}

const QueryScope::Visible* QueryScope::withAlias(std::string_view alias) {
  for (const Visible& visible : visible_) {
    if (equalsIgnoringCase((*this)[visible.slot].alias, alias)) return &visible;
  }
  return nullptr;
}

}  // namespace edge::rules::plan
