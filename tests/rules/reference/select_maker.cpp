#include "tests/rules/reference/select_maker.h"

#include <algorithm>

namespace edge::reference {

Select SelectMaker::make(Shape shape, bool plain) {
  plain_ = plain;
  switch (shape) {
    case Shape::kFilter:
      makeFilter();
      break;
    case Shape::kExpressions:
      addFirstStream({});
      if (dice_.chance(0.7)) select_.where.push_back(dice_.condition(names_, 3));
      addItems(3);
      if (!plain) select_.items.push_back(dice_.condition(names_, 3));
      break;
    case Shape::kWindow:
      makeWindow();
      break;
    case Shape::kLookUp:
      makeLookUp();
      break;
    case Shape::kSubquery:
      makeSubquery();
      break;
    case Shape::kMeeting:
      makeMeeting();
      break;
    case Shape::kPattern:
      makePattern();
      break;
    case Shape::kAlarm:
      makeAlarm();
      break;
  }
  return select_;
}

std::string SelectMaker::stream() { return rule_.reads.emplace_back(dice_.oneOf(streams_)); }

bool SelectMaker::readsDeclaredStream(const std::string& name) const {
  return std::ranges::count(site_.streams, name) > 0;
}

Slot SelectMaker::addEvents() {
  names_.rows.push_back(next_slot_);
  names_.events.push_back(next_slot_);
  return next_slot_++;
}

/// Without SLIDE. Its partition names the source that is added next.
Window SelectMaker::slidingWindow() {
  Window window;
  if (dice_.chance(0.4)) window.rows = dice_.between(1, 4);
  if (window.rows == 0 || dice_.chance(0.4)) window.range = dice_.seconds(1, 8);
  if (window.rows > 0 && dice_.chance(0.4)) {
    window.partition = {field(next_slot_, dice_.oneOf({kK, kN, kTag}))};
  }
  return window;
}

Window SelectMaker::anyWindow() {
  if (dice_.chance(0.15)) return {.session = dice_.seconds(1, 4)};
  Window window = slidingWindow();
  if (dice_.chance(0.5)) return window;
  if (window.range > 0s && (window.rows == 0 || dice_.chance(0.5))) {
    window.slide = dice_.seconds(1, 7);
  } else {
    window.slide_rows = dice_.between(1, 4);
  }
  return window;
}

void SelectMaker::addFirstStream(const Window& window) {
  select_.from.push_back({.slot = addEvents(), .name = stream(), .window = window});
  if (dice_.chance(0.15)) select_.from[0].delay = dice_.seconds(1, 4);
}

/// With conditions that tie it to the sources so far.
Relation SelectMaker::tableOrWindow(bool windows_too) {
  Relation relation{next_slot_};
  if (windows_too && dice_.chance(0.5)) {
    relation.name = stream();
    relation.window = slidingWindow();
  } else {
    relation.name = dice_.oneOf(site_.tables).name;
    const bool always_has_first = !select_.pattern && select_.from.size() == 1;
    if (always_has_first && dice_.chance(0.4)) {
      relation.as_of = timeField(0, dice_.oneOf({"start", "end", "time"}));
    }
  }
  ++next_slot_;
  for (int links = dice_.oneOf({0, 1, 1, 1, 1, 1, 2}); links > 0; --links) {
    relation.on.push_back(dice_.link(relation.slot, dice_.oneOf(names_.rows)));
  }
  if (dice_.chance(0.2)) relation.on.push_back(dice_.simpleTest(relation.slot));
  if (dice_.chance(0.1)) relation.on.push_back(dice_.simpleTest(names_.rows[0]));
  return relation;
}

void SelectMaker::addLookUps(int count, bool windows_too) {
  for (; count > 0; --count) {
    Relation relation;
    if (dice_.chance(0.2)) {
      relation = {.slot = next_slot_++, .list = field(dice_.oneOf(names_.rows), kItems)};
      relation.join = dice_.oneOf({Join::kInner, Join::kLeft});
      names_.items.push_back(relation.slot);
    } else {
      relation = tableOrWindow(windows_too);
      relation.join = dice_.oneOf({Join::kInner, Join::kInner, Join::kLeft, Join::kAnti});
      if (relation.join != Join::kAnti) names_.rows.push_back(relation.slot);
    }
    select_.from.push_back(relation);
  }
}

void SelectMaker::addConditions(double chance_of_each) {
  if (dice_.chance(chance_of_each)) {
    select_.where.push_back(dice_.simpleTest(dice_.oneOf(names_.rows)));
  }
  if (!dice_.chance(chance_of_each)) return;
  // Under an OR, the condition stays one term of WHERE.
  select_.where.push_back(operation(
      "($ OR $)", {dice_.condition(names_, 1), dice_.simpleTest(dice_.oneOf(names_.rows))}));
}

void SelectMaker::addGroupBy() {
  select_.group_by.emplace();
  for (int count = dice_.oneOf({1, 1, 1, 2}); count > 0; --count) {
    const Slot slot = dice_.oneOf(names_.rows);
    const Term key = field(slot, dice_.oneOf({kK, kN, kX, kTag}));
    select_.group_by->push_back(dice_.chance(0.2) ? operation("($ IS NULL)", {key}) : key);
  }
}

void SelectMaker::addItems(int depth) {
  select_.items = {field(dice_.oneOf(names_.rows), kId)};
  for (const Column column : {kK, kN, kX, kTag, kItems}) {
    select_.items.push_back(dice_.term(column, names_, depth));
  }
  if (plain_) return;
  for (const Slot slot : names_.rows) select_.items.push_back(field(slot, kId));
}

void SelectMaker::addTotals() {
  select_.aggregates = true;
  for (const Column column : {kK, kN, kX, kTag, kItems}) {
    if (column == kN || dice_.chance(0.5)) select_.items[column] = dice_.total(column, names_);
  }
  if (plain_) return;
  const Relation& first = select_.from[0];
  const bool in_order = select_.from.size() == 1 && readsDeclaredStream(first.name) &&
                        (first.window.partition.empty() || !select_.group_by);
  select_.items.push_back(dice_.statistic(dice_.oneOf(names_.rows), in_order));
  select_.items.push_back(aggregate({"COLLECT", field(dice_.oneOf(names_.rows), kId)}));
}

void SelectMaker::makeFilter() {
  Window window;
  if (plain_ && dice_.chance(0.7)) window.range = dice_.seconds(1, 8);
  if (window.exists() && dice_.chance(0.3)) window.slide = dice_.seconds(1, 4);
  addFirstStream(window);
  for (int count = dice_.oneOf({1, 1, 2}); count > 0; --count) {
    select_.where.push_back(dice_.simpleTest(0));
  }
  addItems(0);
}

void SelectMaker::makeWindow() {
  addFirstStream(anyWindow());
  addLookUps(dice_.oneOf({0, 0, 0, 1}), false);
  addConditions(0.2);
  if (dice_.chance(0.6)) addGroupBy();
  if (dice_.chance(0.1)) select_.group_by.emplace();
  addItems(0);
  addTotals();
  if (dice_.chance(0.2)) select_.having = dice_.threshold(names_);
}

void SelectMaker::makeLookUp() {
  addFirstStream({});
  addLookUps(dice_.oneOf({1, 1, 2, 3}), true);
  addConditions(0.2);
  addItems(1);
  if (dice_.chance(0.6)) return;
  if (dice_.chance(0.3)) addGroupBy();
  rule_.spreads_doubt = true;
  addTotals();
  if (dice_.chance(0.2)) select_.having = dice_.threshold(names_);
}

void SelectMaker::makeSubquery() {
  addFirstStream({});
  addItems(0);
  rule_.spreads_doubt = true;
  const auto over = [](const Relation& relation) { return Names{{relation.slot}}; };
  const Relation totalled = tableOrWindow(true);
  Term total;
  // An aggregate of constants alone would not say which SELECT it belongs to.
  while (total.sql.find('.') == std::string::npos) total = dice_.total(kN, over(totalled));
  select_.items[kN] = scalarQuery(totalled, total);
  const Relation listed = tableOrWindow(true);
  select_.items[kItems] = listQuery(listed, field(listed.slot, kId));
  if (dice_.chance(0.3)) return;
  const Relation tested = tableOrWindow(true);
  const Term test = dice_.chance(0.5) ? existsQuery(tested)
                                      : inQuery(field(0, kN), tested, field(tested.slot, kN));
  select_.where.push_back(dice_.chance(0.5) ? test : operation("(NOT $)", {test}));
}

void SelectMaker::makeMeeting() {
  const int streams = dice_.oneOf({2, 2, 2, 2, 2, 3, 3, 4});
  rule_.unordered |= streams > 2;
  for (int count = 0; count < streams; ++count) {
    Relation relation{.slot = next_slot_, .name = stream(), .window = slidingWindow()};
    if (count > 0) relation.on.push_back(dice_.link(relation.slot, dice_.oneOf(names_.rows)));
    if (count > 0 && dice_.chance(0.2)) {
      relation.on.push_back(dice_.simpleTest(dice_.between(0, count)));
    }
    if (count == 1 && streams == 2) relation.join = static_cast<Join>(dice_.between(0, 4));
    if (relation.join == Join::kAnti) {
      ++next_slot_;
    } else {
      addEvents();
    }
    select_.from.push_back(relation);
  }
  addLookUps(dice_.oneOf({0, 0, 0, 1}), false);
  addConditions(0.2);
  addItems(1);
}

void SelectMaker::makeAlarm() {
  Window window = dice_.chance(0.4) ? Window() : slidingWindow();
  if (window.range > 0s && dice_.chance(0.25)) window.slide = dice_.seconds(1, 4);
  addFirstStream(window);
  addConditions(0.1);
  if (dice_.chance(0.7)) addGroupBy();
  addItems(0);
  if (window.exists()) addTotals();
  const auto test = [&] { return window.exists() ? dice_.threshold(names_) : dice_.simpleTest(0); };
  Alarm& alarm = select_.alarm.emplace(Alarm{test()});
  if (dice_.chance(0.4)) alarm.sustained = dice_.seconds(1, 4);
  if (dice_.chance(0.3)) alarm.clear = test();
  // Several groups' alarms can change at one deadline.
  rule_.unordered = window.exists() || alarm.sustained > 0s;
}

}  // namespace edge::reference
