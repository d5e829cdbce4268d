#include "rules/operators/sliding_window.h"

#include <algorithm>

#include "rules/operators/batches.h"

namespace edge::rules {

SlidingWindow::SlidingWindow(const plan::Select& select, Frame& frame, RuleStatus& rule,
                             Stage& next)
    : source_(select.sources[plan::kFirstSlot]),
      shape_(source_.window),
      has_alarm_(select.alarm.has_value()),
      has_joins_(!select.probes.empty()),
      groups_are_partitions_(describe(source_.partition, ", ") ==
                             describe(select.grouping->keys, ", ")),
      rule_(rule),
      next_(next),
      budget_(rule.newBudget()),
      aggregator_(*select.grouping, select.removal, has_alarm_ || has_joins_ || shape_.slides(),
                  budget_),
      pool_(budget_, aggregator_.argumentCount()),
      by_key_(budget_, select.grouping->keys.size()),
      partition_key_(source_.partition),
      partitions_(budget_, source_.partition.size()),
      timer_(rule.newTimer([this, &frame] { onTimer(frame); })) {
  by_key_.widen(aggregator_.roomNeeded());
  if (shape_.rows > 0) pool_.widen(sizeof(Seat));
}

SlidingWindow::~SlidingWindow() { clear(); }

void SlidingWindow::clear() {
  while (Entry* entry = entries_.front()) {
    entries_.remove(*entry);
    pool_.free(*entry);
  }
  while (Group* group = groups_.front()) erase(*group);
  partitions_.clear();
  changed_.clear();
  joining_.entry = nullptr;
}

SlidingWindow::Group& SlidingWindow::openGroup(const Key& key) {
  Group& group = by_key_.insert(key);
  aggregator_.open(group, by_key_.extraOf(group));
  groups_.pushBack(group);
  return group;
}

void SlidingWindow::onRow(Frame& frame) {
  const Key key = aggregator_.keyOf(frame);
  Group* group = by_key_.find(key);
  if (group == nullptr) group = &openGroup(key);
  if (entries_.empty() && shape_.range > 0us) {
    timer_.arm(shape_.slide > 0us ? nextStep(frame.now, shape_.slide, frame.calendar)
                                  : frame.now + shape_.range);
  }
  Entry& entry = addEntry(*group, frame);
  const bool completes_step = shape_.rows > 0 && enterPartition(entry, frame);

  if (completes_step) {
    reportStep(seatOf(entry).partition, kLongAgo, frame);
  } else if (!shape_.slides() && has_joins_) {
    markChanged(*group);
    group->arrived = true;
  } else if (!shape_.slides()) {
    aggregator_.reportInPlace(*group, key.values, kLongAgo, frame, next_);
  }
  while (budget_.exceeded() && !entries_.empty()) {
    removeEntry(*entries_.front());
    rule_.noteDropped(shape_.span() + 1us);
  }
  if (!changed_.empty() && !has_joins_) endEvent(frame);
}

void SlidingWindow::endEvent(Frame& frame) {
  if (!shape_.slides()) flush(frame);
}

SlidingWindow::Entry& SlidingWindow::addEntry(Group& group, Frame& frame) {
  const Aggregator::Taken taken = aggregator_.add(group, frame, ++rows_);
  Entry& entry = pool_.copy(aggregator_.arguments());
  entry.group = &group;
  entry.time = frame.now;
  entry.serial = rows_;
  entry.taken = taken;
  entry.uncertain = frame.origin.uncertain;
  group.uncertain_rows += entry.uncertain ? 1 : 0;
  group.origin.uncertain = group.uncertain_rows > 0;
  joinGroup();
  if (group.entries.empty()) {
    group.origin.start = frame.origin.start;
    group.entries.pushBack(entry);
  } else {
    __builtin_prefetch(&group.entries.back()->in_group, 1);
    joining_ = {&entry, frame.origin.start};
  }
  entries_.pushBack(entry);
  return entry;
}

void SlidingWindow::joinGroup() {
  Entry* entry = std::exchange(joining_.entry, nullptr);
  if (entry == nullptr) return;
  entry->group->entries.back()->next_start = joining_.start;
  entry->group->entries.pushBack(*entry);
}

bool SlidingWindow::enterPartition(Entry& entry, Frame& frame) {
  Partition& partition = partitions_.findOrInsert(Key(partition_key_(frame)));
  partition.seats.pushBack(*new (&seatOf(entry)) Seat{{}, &entry, &partition});
  if (++partition.size > shape_.rows) {
    growing_ = entry.group;
    removeEntry(*partition.seats.front()->entry);
    growing_ = nullptr;
  }
  if (shape_.slide_rows == 0 || ++partition.since_step < shape_.slide_rows) return false;
  partition.since_step = 0;
  return true;
}

void SlidingWindow::removeEntry(Entry& entry) {
  joinGroup();
  Group& group = *entry.group;
  aggregator_.remove(group, pool_.valuesOf(entry), entry.taken, entry.serial);
  group.uncertain_rows -= entry.uncertain ? 1 : 0;
  group.origin.uncertain = group.uncertain_rows > 0;
  Entry* before = group.entries.before(entry);
  if (&entry != group.entries.back()) {
    (before == nullptr ? group.origin.start : before->next_start) = entry.next_start;
  }
  group.entries.remove(entry);
  entries_.remove(entry);
  if (shape_.rows > 0) {
    Partition* partition = seatOf(entry).partition;
    partition->seats.remove(seatOf(entry));
    // The only partition stays, and goes on counting towards its step.
    if (--partition->size == 0 && partition_key_.size() > 0) partitions_.erase(*partition);
  }
  pool_.free(entry);

  const bool emptied = group.entries.empty();
  if (has_alarm_ && &group != growing_ && (emptied || !shape_.slides())) markChanged(group);
  if (emptied && !group.changed) erase(group);
}

void SlidingWindow::markChanged(Group& group) {
  if (!std::exchange(group.changed, true)) changed_.push_back(&group);
}

void SlidingWindow::erase(Group& group) {
  groups_.remove(group);
  aggregator_.close(group);
  by_key_.erase(group);
}

void SlidingWindow::flush(Frame& frame) {
  for (Group* group : changed_) {
    const bool emptied = group->entries.empty();
    const bool arrived = std::exchange(group->arrived, false);
    group->changed = false;
    if (arrived && !emptied) {
      aggregator_.report(*group, by_key_.keyOf(*group), kLongAgo, frame, next_);
    } else if (has_alarm_ && (emptied || !shape_.slides())) {
      const Origin origin = group->origin;
      group->origin.end = frame.now;
      if (rule_.impairedSince(source_.stream, frame.now - shape_.range))
        group->origin.uncertain = true;
      frame.cause = emptied ? Frame::Cause::kEmptied : Frame::Cause::kExpiry;
      aggregator_.report(*group, by_key_.keyOf(*group), kLongAgo, frame, next_);
      frame.cause = Frame::Cause::kEvent;
      group->origin = origin;
    }
    if (emptied) erase(*group);
  }
  changed_.clear();
}

void SlidingWindow::onTimer(Frame& frame) {
  const bool steps = shape_.slide > 0us;
  // A step comes before the events of its time, so it still has those of a whole RANGE ago.
  const Time newest_gone = frame.now - shape_.range - (steps ? 1us : 0us);
  expireInOrder(
      entries_, [&](const Entry& entry) { return entry.time <= newest_gone; },
      [](const Entry& entry) { Pool<Group>::prefetch(entry.group); },
      [this](Entry& entry) { removeEntry(entry); });
  if (steps) {
    reportStep(nullptr, frame.now, frame);
  } else if (!changed_.empty()) {
    flush(frame);
  }
  if (entries_.empty()) return;
  timer_.arm(steps ? frame.now + shape_.slide : entries_.front()->time + shape_.range);
}

void SlidingWindow::reportStep(const Partition* partition, Time until, Frame& frame) {
  joinGroup();
  std::vector<Group*> groups;
  if (partition == nullptr || partition_key_.size() == 0) {
    for (Group& group : groups_) {
      if (!group.entries.empty()) groups.push_back(&group);
    }
  } else if (groups_are_partitions_) {
    groups.push_back(partition->seats.front()->entry->group);
  } else {
    for (const Seat& seat : partition->seats) groups.push_back(seat.entry->group);
  }
  std::ranges::sort(groups, {}, [](const Group* group) { return group->entries.front()->serial; });
  groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
  for (Group* group : groups)
    aggregator_.report(*group, by_key_.keyOf(*group), until, frame, next_);
  flush(frame);
}

}  // namespace edge::rules
