#include "tests/rules/reference/select_run.h"

#include <algorithm>
#include <utility>

namespace edge::reference {

SelectRun::SelectRun(const Select& select, const Past& past, int& serial)
    : select_(select), past_(past), serial_(serial), joined_(select.from), where_(select.where) {
  if (select.pattern) {
    const Slot first_joined = joined_.empty() ? kSlots : joined_[0].slot;
    const auto on_steps = [&](const Term& term) { return term.named >> first_joined == 0; };
    Terms own;
    std::ranges::copy_if(where_, std::back_inserter(own), on_steps);
    std::erase_if(where_, on_steps);
    matcher_.emplace(*select.pattern, own, select.having, past);
    return;
  }
  std::size_t streams = 1;
  if (select.from[0].window.exists()) {
    streams = std::ranges::count_if(joined_, [](const Relation& it) { return it.window.exists(); });
    if (streams == 1) window_.emplace(select, past);
  }
  if (streams > 1) {
    meeting_.emplace(std::vector(joined_.begin(), joined_.begin() + std::ptrdiff_t(streams)),
                     where_, past);
  }
  joined_ = joined_.subspan(streams);
}

std::vector<Row> SelectRun::onEvent(const Row& event) {
  if (matcher_) {
    takeMatches(matcher_->onEvent(event));
  } else if (meeting_) {
    takeCombinations(meeting_->onEvent(event));
  } else if (const Relation& first = select_.from[0]; first.name == event.stream) {
    if (first.delay == 0s) {
      takeFirstStream(event);
    } else {
      delayed_.emplace_back(event).time += first.delay;
    }
  }
  return std::exchange(rows_, {});
}

std::vector<Row> SelectRun::onSecond() {
  if (matcher_) takeMatches(matcher_->onSecond());
  if (meeting_) takeCombinations(meeting_->onSecond());
  raiseWhatIsDue();
  if (window_) takeGroups(window_->onSecond());
  for (Row& event : delayed_) {
    if (event.time != past_.now) continue;
    event.serial = ++serial_;
    takeFirstStream(event);
  }
  return std::exchange(rows_, {});
}

std::vector<Tuple> SelectRun::joinAndFilter(const Tuple& tuple) const {
  std::vector<Tuple> tuples{tuple};
  for (const Relation& relation : joined_) tuples = lookUp(tuples, relation, where_, past_);
  std::erase_if(tuples, [&](const Tuple& each) { return !allHold(where_, {&past_, each}); });
  return tuples;
}

void SelectRun::takeFirstStream(const Row& event) {
  const Tuple alone{&event};
  const std::vector<Tuple> tuples = joinAndFilter(alone);
  const Terms key = select_.group_by.value_or(Terms());
  if (window_) {
    takeGroups(window_->onTuples(tuples));
  } else if (!select_.aggregates) {
    for (const Tuple& tuple : tuples) takeGroups(groupsOf({tuple}, key, past_));
  } else if (!tuples.empty() || select_.group_by) {
    takeGroups(groupsOf(tuples, key, past_));
  } else {
    const auto rules_out_event = [&](const Term& term) {
      return (term.named & ~kNamesThePresent) <= 1 && !term.holds({&past_, alone});
    };
    if (std::ranges::none_of(where_, rules_out_event)) takeGroups({{.latest = alone}});
  }
}

void SelectRun::takeMatches(const std::vector<Taken>& matches) {
  for (const Taken& taken : matches) {
    for (const Tuple& tuple : joinAndFilter(latestOf(taken))) {
      takeGroups({{.latest = tuple, .members = taken}});
    }
  }
}

void SelectRun::takeCombinations(const std::vector<Tuple>& tuples) {
  for (const Tuple& combination : tuples) {
    for (const Tuple& tuple : joinAndFilter(combination)) takeGroups({{.latest = tuple}});
  }
}

void SelectRun::takeGroups(const std::vector<Group>& groups) {
  for (const Group& group : groups) {
    if (select_.alarm) {
      judge(group);
    } else if (window_ && !select_.aggregates && !group.at_step) {
      rows_.push_back(rowFor({.latest = group.latest}));
    } else if (!select_.having || select_.having->holds(group.scopeIn(past_))) {
      rows_.push_back(rowFor(group));
    }
  }
}

Row SelectRun::rowFor(const Group& group) const {
  Row row{.fields = valuesOf(select_.items, group.scopeIn(past_)), .start = kNever};
  std::vector<Tuple> behind = group.members;
  if (!group.shrank) behind.push_back(group.latest);
  for (const Tuple& tuple : behind) {
    for (const Row* event : tuple) {
      if (event == nullptr) continue;
      row.uncertain |= event->uncertain;
      if (event->stream.empty()) continue;
      if (!window_ || &tuple == behind.data()) row.start = std::min(row.start, event->start);
      if (event->serial < row.serial) continue;
      row.serial = event->serial;
      row.end = event->end;
    }
  }
  row.time = past_.now;
  if (group.shrank) row.end = past_.now;
  row.start = std::min(row.start, row.end);
  return row;
}

void SelectRun::judge(const Group& group) {
  const Alarm& alarm = *select_.alarm;
  const Scope scope = group.scopeIn(past_);
  const Value condition = alarm.raise.value(scope);
  const bool holds = condition == Value::ofBoolean(true);
  const bool fails = condition.isNull() ? group.members.empty() : !holds;
  auto episode = std::ranges::find(episodes_, group.key, &Episode::key);
  if (episode == episodes_.end()) {
    if (!holds || group.shrank) return;
    const Row row = rowFor(group);
    episode = episodes_.insert(episode, {group.key, row, past_.now, row.end});
  }
  if (episode->raised || (holds && !group.shrank)) episode->row = rowFor(group);
  const bool clears = alarm.clear ? alarm.clear->holds(scope) : fails;
  if (episode->raised ? clears : fails) {
    if (episode->raised) report(*episode, "cleared");
    episodes_.erase(episode);
  }
  if (alarm.sustained == 0s) raiseWhatIsDue();
}

void SelectRun::raiseWhatIsDue() {
  for (Episode& episode : episodes_) {
    if (episode.raised || past_.now < episode.noticed + select_.alarm->sustained) continue;
    episode.raised = true;
    report(episode, "raised");
  }
}

void SelectRun::report(const Episode& episode, const char* state) {
  Row& row = rows_.emplace_back(episode.row);
  row.fields.push_back(Value::ofText(state));
  row.time = past_.now;
  row.start = episode.began;
}

}  // namespace edge::reference
