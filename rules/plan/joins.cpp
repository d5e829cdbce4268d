#include "rules/plan/joins.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace edge::rules::plan {
namespace {

bool needsOnly(const Expression& term, Slots slots) {
  return within(term.reads | term.folds, slots);
}

/// For `field = value`, with a field of `slot` and a value known from `bound`: the field's side.
std::optional<std::size_t> keySideOf(const Expression& term, Slot slot, Slots bound) {
  if (term.op != Expression::Op::kCompare || term.outcomes != kEqual) return std::nullopt;
  for (const std::size_t side : {0U, 1U}) {
    if (term.operands[side].isFieldOf(slot) && needsOnly(term.operands[1 - side], bound))
      return side;
  }
  return std::nullopt;
}

/// Turns equalities of `probe.on` into the key of an index.
void chooseIndex(Probe& probe, Slots bound, Planning& planning) {
  const Source& source = planning.select.sources[probe.slot];
  if (source.kind == Source::Kind::kList) return;
  std::map<std::uint32_t, std::size_t> term_by_column;
  for (std::size_t term = 0; term < probe.on.size(); ++term) {
    if (const auto side = keySideOf(probe.on[term], probe.slot, bound)) {
      term_by_column.emplace(probe.on[term].operands[*side].position, term);
    }
  }
  for (const auto& [column, term] : term_by_column) probe.columns.push_back(column);
  if (source.kind == Source::Kind::kTable) {
    const Columns& key = planning.relations[source.table].key;
    if (std::ranges::all_of(key, [&](auto it) { return term_by_column.contains(it); })) {
      probe.columns = key;
    }
  }
  for (const std::uint32_t column : probe.columns) {
    Expression& term = probe.on[term_by_column[column]];
    probe.keys.push_back(std::move(term.operands[1 - *keySideOf(term, probe.slot, bound)]));
    term = constantOf(Value::ofBoolean(true), term.where);
  }
  std::erase_if(probe.on, [](const Expression& term) { return isTrue(term.constant); });
}

void checkSearchedWindow(const Source& source, Slot slot) {
  if (source.window.slides() || source.window.session_gap > 0us) {
    throw Error(source.where,
                "a window that is joined takes RANGE and ROWS, but no SLIDE or SESSION");
  }
  for (const Expression& key : source.partition) {
    if (!key.isFieldOf(slot)) {
      throw Error(key.where, "a window that is joined is partitioned by its own plain fields");
    }
  }
}

void checkLookedUp(const Joined& relation, const Source& source) {
  if (relation.kind == JoinKind::kRight || relation.kind == JoinKind::kFull) {
    throw Error(source.where, "RIGHT and FULL JOIN are for two streams that both have windows");
  }
  if (source.kind != Source::Kind::kStream) return;
  if (!source.window.exists()) {
    throw Error(source.where, fmt::format("a stream that is looked up needs a window, as in {} "
                                          "[RANGE 1 HOUR]",
                                          source.schema->name));
  }
  checkSearchedWindow(source, relation.slot);
}

/// The other streams in an order in which each, where possible, is found through an index.
std::vector<Probe> probesFrom(Slot first, std::vector<Slot> others, Expressions terms,
                              Planning& planning) {
  std::erase(others, first);
  std::vector<Probe> probes;
  for (Slots bound = only(first); !others.empty(); bound |= only(probes.back().slot)) {
    const auto keyed = std::ranges::find_if(others, [&](Slot slot) {
      return std::ranges::any_of(terms,
                                 [&](auto& it) { return keySideOf(it, slot, bound).has_value(); });
    });
    Probe& probe = probes.emplace_back(Probe{keyed == others.end() ? others[0] : *keyed});
    std::erase(others, probe.slot);
    moveTerms(terms, probe.on, [&](auto& it) { return needsOnly(it, bound | only(probe.slot)); });
    chooseIndex(probe, bound, planning);
  }
  return probes;
}

}  // namespace

std::vector<Joined> addRelations(std::span<const syntax::Relation> relations, QueryScope& scope) {
  std::vector<Joined> joined;
  for (const syntax::Relation& relation : relations) {
    Joined& added = joined.emplace_back(Joined{scope.addRelation(relation), relation.join});
    if (relation.on) added.on = scope.checkTerms(*relation.on);
    if (added.kind == JoinKind::kAnti)
      scope.hide(added.slot, "ANTI JOIN keeps rows that match none of it");
  }
  return joined;
}

void pushToStream(Expressions& terms, Slot slot, Select& select) {
  Source& source = select.sources[slot];
  if (source.kind != Source::Kind::kStream) return;
  moveTerms(terms, source.filter,
            [slot](const Expression& term) { return term.reads == only(slot) && !term.timely; });
}

void planProbes(std::vector<Joined> relations, Expressions terms, Slots bound, Planning& planning,
                Query& query) {
  moveTerms(terms, query.before, [&](auto& term) { return needsOnly(term, bound); });
  for (Joined& relation : relations) {
    checkLookedUp(relation, planning.select.sources[relation.slot]);
    Probe probe{.slot = relation.slot, .kind = relation.kind, .on = std::move(relation.on)};
    moveTerms(terms, probe.kind == JoinKind::kInner ? probe.on : probe.after,
              [&](auto& term) { return needsOnly(term, bound | only(probe.slot)); });
    pushToStream(probe.on, probe.slot, planning.select);
    chooseIndex(probe, bound, planning);
    bound |= only(probe.slot);
    query.probes.push_back(std::move(probe));
  }
}

StreamJoin planStreamJoin(std::vector<Joined> streams, Expressions& terms, Planning& planning) {
  Select& select = planning.select;
  StreamJoin join{streams[1].kind};
  std::vector<Slot> slots;
  Slots all = 0;
  Expressions on;
  for (Joined& stream : streams) {
    const Source& source = select.sources[stream.slot];
    if (slots.size() == kMostJoinedStreams) {
      throw Error(source.where, fmt::format("a join has at most {} streams", kMostJoinedStreams));
    }
    if (stream.kind != JoinKind::kInner && streams.size() > 2) {
      throw Error(source.where,
                  "an outer or ANTI join has two streams; make them a rule, and join "
                  "that rule with the third");
    }
    checkSearchedWindow(source, stream.slot);
    slots.push_back(stream.slot);
    all |= only(stream.slot);
    moveTerms(stream.on, on, [](auto& /*term*/) { return true; });
  }
  if (join.kind == JoinKind::kInner) {
    moveTerms(terms, on, [&](auto& term) { return needsOnly(term, all); });
  }
  const bool keeps_left = join.kind != JoinKind::kInner && join.kind != JoinKind::kRight;
  const bool keeps_right = join.kind == JoinKind::kRight || join.kind == JoinKind::kFull;
  for (const Slot slot : slots) {
    const bool preserved = slot == slots[0] ? keeps_left : keeps_right;
    // ON cannot remove a row that the join keeps, nor WHERE one whose absence gives a row.
    if (!preserved) pushToStream(on, slot, select);
    if (preserved && join.kind != JoinKind::kFull) pushToStream(terms, slot, select);
    join.sides.push_back({.slot = slot, .preserved = preserved});
  }
  for (StreamJoin::Side& side : join.sides)
    side.probes = probesFrom(side.slot, slots, on, planning);
  return join;
}

}  // namespace edge::rules::plan
