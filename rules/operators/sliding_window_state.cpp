// How a SlidingWindow is saved and restored.

#include "rules/operators/sliding_window.h"

namespace edge::rules {

void SlidingWindow::save(StateWriter& out) const {
  out(rows_, by_key_.size());
  std::uint32_t number = 0;
  for (Group& group : groups_) {
    group.number = number++;
    out(by_key_.keyOf(group), group.arrived);
    aggregator_.save(group, out);
  }
  out(changed_.size());
  for (const Group* group : changed_) out(group->number);
  out(entries_.count());
  for (Entry& entry : entries_) saveEntry(entry, out);
  // Without PARTITION BY, the one partition outlasts its rows.
  const Partition* idle =
      entries_.empty() ? partitions_.find(Key(std::span<const Value>())) : nullptr;
  out(idle != nullptr ? std::optional(idle->since_step) : std::nullopt);
  timer_.save(out);
}

void SlidingWindow::saveEntry(Entry& entry, StateWriter& out) const {
  out(entry.group->number, pool_.valuesOf(entry), rows_ - entry.serial, entry.taken,
      entry.uncertain);
  out.time(entry.time);
  const bool is_followed =
      joining_.entry != nullptr && &entry == joining_.entry->group->entries.back();
  out.time(is_followed ? joining_.start : entry.next_start);
  if (shape_.rows == 0) return;
  Partition& partition = *seatOf(entry).partition;
  out(partitions_.keyOf(partition), partition.since_step);
}

void SlidingWindow::restore(StateReader& in) {
  clear();
  in(rows_);
  std::vector<Group*> groups(in.count());
  for (Group*& group : groups) {
    group = &openGroup(Key(in.values(by_key_.keySize())));
    in(group->arrived);
    aggregator_.restore(*group, in);
  }
  for (std::size_t left = in.count(); left > 0; --left)
    markChanged(*groups[in.index(groups.size())]);
  for (std::size_t left = in.count(); left > 0; --left)
    restoreEntry(*groups[in.index(groups.size())], in);
  if (const auto since_step = in.next<std::optional<std::uint32_t>>()) {
    if (partitions_.keySize() > 0) ArchiveReader::failAsDamaged();
    partitions_.findOrInsert(Key(std::span<const Value>())).since_step = *since_step;
  }
  timer_.restore(in);
}

void SlidingWindow::restoreEntry(Group& group, StateReader& in) {
  Entry& entry = pool_.copy(in.values(pool_.width()));
  entries_.pushBack(entry);
  group.entries.pushBack(entry);
  entry.group = &group;
  entry.serial = rows_ - in.next<std::uint64_t>();
  in(entry.taken, entry.uncertain);
  group.uncertain_rows += entry.uncertain ? 1 : 0;
  entry.time = in.time();
  entry.next_start = in.time();
  if (shape_.rows == 0) return;
  Partition& partition = partitions_.findOrInsert(Key(in.values(partitions_.keySize())));
  partition.seats.pushBack(*new (&seatOf(entry)) Seat{{}, &entry, &partition});
  ++partition.size;
  in(partition.since_step);
}

}  // namespace edge::rules
