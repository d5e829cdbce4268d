#pragma once

#include <span>
#include <vector>

#include "rules/plan/query_scope.h"

namespace edge::rules::plan {

/// A relation after FROM or JOIN, with the terms of its ON.
struct Joined {
  Slot slot = 0;
  JoinKind kind = JoinKind::kInner;
  Expressions on;
};

/// Adds the relations to the scope, in order.
std::vector<Joined> addRelations(std::span<const syntax::Relation> relations, QueryScope& scope);

/// Moves the terms that `wanted` picks from `terms` to the end of `to`.
template <typename Wanted>
void moveTerms(Expressions& terms, Expressions& to, Wanted wanted) {
  Expressions left;
  for (Expression& term : terms) (wanted(term) ? to : left).push_back(std::move(term));
  terms = std::move(left);
}

/// Moves the terms that need only an event of the stream in `slot` to its filter.
void pushToStream(Expressions& terms, Slot slot, Select& select);

/// Fills in `query.before` and `query.probes`, putting each of `terms` as early as it can go.
/// `bound` has the slots that are filled before the first probe. Throws Error.
void planProbes(std::vector<Joined> relations, Expressions terms, Slots bound, Planning& planning,
                Query& query);

/// Takes the terms that it can apply from `terms`. Throws Error.
StreamJoin planStreamJoin(std::vector<Joined> streams, Expressions& terms, Planning& planning);

}  // namespace edge::rules::plan
