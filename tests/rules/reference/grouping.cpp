#include "tests/rules/reference/grouping.h"

#include <algorithm>

namespace edge::reference {
namespace {

const Terms& keyTermsOf(const Select& select) {
  if (select.group_by) return *select.group_by;
  return select.aggregates ? select.from[0].window.partition : select.items;
}

}  // namespace

std::vector<Group> groupsOf(const std::vector<Tuple>& tuples, const Terms& key, const Past& past) {
  std::vector<Group> groups;
  for (const Tuple& tuple : tuples) {
    const Values values = valuesOf(key, {&past, tuple});
    auto group = std::ranges::find(groups, values, &Group::key);
    if (group == groups.end()) group = groups.insert(group, {values});
    group->latest = tuple;
    group->members.push_back(tuple);
  }
  return groups;
}

GroupWindow::GroupWindow(const Select& select, const Past& past)
    : window_(select.from[0].window),
      key_(keyTermsOf(select)),
      has_alarm_(select.alarm.has_value()),
      past_(past) {}

Values GroupWindow::partitionOf(const Tuple& tuple) const {
  return valuesOf(window_.partition, {&past_, tuple});
}

Group GroupWindow::groupWith(const Values& key, const std::vector<Tuple>& held) const {
  Group group{key};
  group.latest = *std::find_if(entered_.rbegin(), entered_.rend(),
                               [&](const Tuple& tuple) { return keyOf(tuple) == key; });
  for (const Tuple& tuple : held) {
    if (keyOf(tuple) == key) group.members.push_back(tuple);
  }
  return group;
}

std::vector<Group> GroupWindow::shrunkSince(const std::vector<Tuple>& held) {
  if (!has_alarm_) return {};
  std::vector<Tuple> left = std::exchange(before_, held);
  std::erase_if(left, [&](const Tuple& tuple) { return std::ranges::count(held, tuple) > 0; });
  std::vector<Group> groups;
  for (const Group& losing : groupsOf(left, key_, past_)) {
    groups.push_back(groupWith(losing.key, held));
    groups.back().shrank = true;
  }
  return groups;
}

std::vector<Group> GroupWindow::afterRowStep(const Tuple& tuple) {
  const Values partition = partitionOf(tuple);
  int count = 0;
  Time previous = kLongAgo;
  for (const Tuple& each : entered_) {
    if (partitionOf(each) != partition) continue;
    const bool had_emptied = !window_.partition.empty() && window_.range > 0s &&
                             each[0]->time - previous >= window_.range;
    count = had_emptied ? 1 : count + 1;
    previous = each[0]->time;
  }
  if (count % window_.slide_rows != 0) return {};
  const std::vector<Tuple> held = heldBy(window_, entered_, 0, {&past_});
  const auto in_partition = [&](const Tuple& each) { return partitionOf(each) == partition; };
  std::vector<Group> groups;
  for (const Group& group : groupsOf(held, key_, past_)) {
    if (std::ranges::any_of(group.members, in_partition))
      groups.push_back(groupWith(group.key, held));
  }
  return groups;
}

std::vector<Group> GroupWindow::onTuples(const std::vector<Tuple>& of_one_event) {
  std::vector<Group> groups;
  for (const Tuple& tuple : of_one_event) {
    entered_.push_back(tuple);
    if (window_.slide_rows > 0) std::ranges::copy(afterRowStep(tuple), std::back_inserter(groups));
  }
  if (window_.session > 0s || window_.slide > 0s || window_.slide_rows > 0) return groups;
  const std::vector<Tuple> held = heldBy(window_, entered_, 0, {&past_});
  groups = shrunkSince(held);
  for (const Group& growing : groupsOf(of_one_event, key_, past_)) {
    std::erase_if(groups, [&](const Group& group) { return group.key == growing.key; });
    const Group grown = groupWith(growing.key, held);
    if (!grown.members.empty()) groups.push_back(grown);
  }
  return groups;
}

std::vector<Group> GroupWindow::endedSessions() {
  std::vector<Group> ended = groupsOf(entered_, key_, past_);
  std::erase_if(ended, [&](const Group& group) {
    return past_.now - group.latest[0]->time < window_.session;
  });
  std::ranges::stable_sort(ended, {}, [&](const Group& group) {
    return std::ranges::find(entered_, group.latest) - entered_.begin();
  });
  for (const Group& group : ended) {
    std::erase_if(entered_, [&](const Tuple& tuple) { return keyOf(tuple) == group.key; });
  }
  return ended;
}

std::vector<Group> GroupWindow::onSecond() {
  if (window_.session > 0s) return endedSessions();
  if (window_.slide == 0s) {
    return has_alarm_ ? shrunkSince(heldBy(window_, entered_, 0, {&past_})) : std::vector<Group>();
  }
  if (past_.now.time_since_epoch() % window_.slide != 0s) return {};
  const std::vector<Tuple> held = heldBy(window_, entered_, 0, {.past = &past_, .at_step = true});
  std::vector<Group> groups = shrunkSince(held);
  std::erase_if(groups, [](const Group& group) { return !group.members.empty(); });
  for (const Group& group : groupsOf(held, key_, past_)) {
    groups.push_back(groupWith(group.key, held));
  }
  for (Group& group : groups) group.at_step = true;
  return groups;
}

}  // namespace edge::reference
