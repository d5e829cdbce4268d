#include "rules/workers/groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <numeric>

namespace edge::rules::workers {
namespace {

/// Disjoint sets of rules, each known by its first.
class Bonds {
 public:
  explicit Bonds(std::size_t rules) : leader_(rules) {
    std::iota(leader_.begin(), leader_.end(), std::size_t{0});
  }

  std::size_t leaderOf(std::size_t rule) {
    while (leader_[rule] != rule) rule = leader_[rule] = leader_[leader_[rule]];
    return rule;
  }

  void bind(std::span<const std::size_t> rules, std::string reason) {
    bool is_news = false;
    for (const std::size_t rule : rules) {
      const std::size_t one = leaderOf(rules.front());
      const std::size_t other = leaderOf(rule);
      is_news = is_news || one != other;
      leader_[std::max(one, other)] = std::min(one, other);
    }
    if (is_news) reasons.emplace_back(rules.front(), std::move(reason));
  }

  /// Each with one of the rules that it binds.
  std::vector<std::pair<std::size_t, std::string>> reasons;

 private:
  std::vector<std::size_t> leader_;
};

std::vector<std::vector<std::size_t>> usersOfTables(const plan::Program& program) {
  std::vector<std::vector<std::size_t>> users(program.tables.size());
  for (std::size_t rule = 0; rule < program.rules.size(); ++rule) {
    for (const plan::Select& select : program.rules[rule].selects) {
      for (const plan::Source& source : select.sources) {
        if (source.kind == plan::Source::Kind::kTable) users[indexOf(source.table)].push_back(rule);
      }
    }
    for (const plan::Action& action : program.rules[rule].actions) {
      if (action.kind != decltype(action.kind)::kEmit) users[indexOf(action.table)].push_back(rule);
    }
  }
  return users;
}

/// By table: whether events change it, and not just commands from outside.
std::vector<bool> tablesThatEventsChange(const plan::Program& program) {
  std::vector<bool> changed;
  changed.reserve(program.tables.size());
  for (const plan::Table& table : program.tables) changed.push_back(!table.writable);
  for (const plan::Rule& rule : program.rules) {
    for (const plan::Action& action : rule.actions) {
      if (action.kind != decltype(action.kind)::kEmit) changed[indexOf(action.table)] = true;
    }
  }
  return changed;
}

}  // namespace

Groups groupsOf(const plan::Program& program, const Catalog& catalog) {
  Groups groups{.users = usersOfTables(program)};
  const std::vector<bool> events_change = tablesThatEventsChange(program);
  Bonds bonds(program.rules.size());
  for (std::size_t rule = 0; rule < program.rules.size(); ++rule) {
    const StreamId stream = program.rules[rule].stream;
    std::vector<std::size_t> bound{rule};
    // Rules' streams are numbered in the order that the rules run.
    for (const StreamId reader : program.readers[indexOf(stream)]) {
      bound.push_back(rule + indexOf(reader) - indexOf(stream));
    }
    bonds.bind(bound, fmt::format("the rows of {}", catalog[stream].name));
  }
  // One part keeps both tables of zones.
  std::vector<std::size_t>& of_zones = groups.users[indexOf(plan::kPresence)];
  std::ranges::copy(groups.users[indexOf(plan::kStays)], std::back_inserter(of_zones));
  groups.users[indexOf(plan::kStays)] = of_zones;
  for (std::size_t table = 0; table < program.tables.size(); ++table) {
    const plan::Table& plan = program.tables[table];
    if (!events_change[table]) continue;
    bonds.bind(groups.users[table], plan.writable ? fmt::format("writes to {}", plan.schema.name)
                                                  : "the tables of zones");
  }

  for (std::size_t rule = 0; rule < program.rules.size(); ++rule) {
    const std::size_t leader = bonds.leaderOf(rule);
    if (leader == rule) groups.all.emplace_back();
    groups.of_rule.push_back(leader == rule ? groups.all.size() - 1 : groups.of_rule[leader]);
    groups.all[groups.of_rule.back()].rules.push_back(rule);
  }
  for (auto& [rule, reason] : bonds.reasons) {
    groups.all[groups.of_rule[rule]].bonds.push_back(std::move(reason));
  }
  for (std::size_t table = 0; table < program.tables.size(); ++table) {
    const std::vector<std::size_t>& users = groups.users[table];
    const bool is_held = !users.empty() && events_change[table];
    groups.of_table.push_back(is_held ? std::optional(groups.of_rule[users.front()])
                                      : std::nullopt);
  }
  return groups;
}

}  // namespace edge::rules::workers
