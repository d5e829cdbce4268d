#pragma once

#include "tests/rules/reference/past.h"

namespace edge::reference {

/// What a SELECT's columns are evaluated for.
struct Group {
  Values key;
  /// For the fields that are not aggregated.
  Tuple latest{};
  std::vector<Tuple> members;
  /// True when nothing joined it, but something left.
  bool shrank = false;
  bool at_step = false;

  Scope scopeIn(const Past& past) const { return {&past, latest, members, at_step}; }
};

/// In the order of their first members.
std::vector<Group> groupsOf(const std::vector<Tuple>& tuples, const Terms& key, const Past& past);

/// The window of a SELECT that reads one stream.
class GroupWindow {
 public:
  GroupWindow(const Select& select, const Past& past);

  /// Both give the groups that are due a row, and those that shrank if an alarm must know.
  std::vector<Group> onTuples(const std::vector<Tuple>& of_one_event);
  std::vector<Group> onSecond();

 private:
  Values keyOf(const Tuple& tuple) const { return valuesOf(key_, {&past_, tuple}); }
  Values partitionOf(const Tuple& tuple) const;
  Group groupWith(const Values& key, const std::vector<Tuple>& held) const;
  std::vector<Group> shrunkSince(const std::vector<Tuple>& held);
  std::vector<Group> afterRowStep(const Tuple& tuple);
  std::vector<Group> endedSessions();

  const Window& window_;
  const Terms& key_;
  const bool has_alarm_;
  const Past& past_;
  std::vector<Tuple> entered_;
  /// What the window held when shrunkSince() last looked.
  std::vector<Tuple> before_;
};

}  // namespace edge::reference
