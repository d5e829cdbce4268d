#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/catalog.h"
#include "rules/plan/plan.h"

namespace edge::rules::workers {

/// Rules that must share a thread, so that no row has to cross between two.
struct Group {
  /// Positions in Program::rules, in order.
  std::vector<std::size_t> rules;
  /// What holds them together, for a person.
  std::vector<std::string> bonds;
};

struct Groups {
  /// In the order of their first rules.
  std::vector<Group> all;
  /// By rule.
  std::vector<std::size_t> of_rule;
  /// By table: the group that alone may hold it, as its rows change with each event. Any number of
  /// threads may have a copy of one that is only changed from outside.
  std::vector<std::optional<std::size_t>> of_table;
  /// By table: the rules that read or write it.
  std::vector<std::vector<std::size_t>> users;
};

Groups groupsOf(const plan::Program& program, const Catalog& catalog);

}  // namespace edge::rules::workers
