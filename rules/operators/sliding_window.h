#pragma once

#include <vector>

#include "rules/operators/aggregator.h"
#include "rules/runtime/rule_status.h"
#include "rules/state/chain.h"

namespace edge::rules {

/// Groups whose rows leave one by one. Each row is added to its aggregates once and taken out
/// once, so its cost does not depend on the window's length.
class SlidingWindow final : public Stage {
 public:
  SlidingWindow(const plan::Select& select, Frame& frame, RuleStatus& rule, Stage& next);
  ~SlidingWindow() override;

  void onRow(Frame& frame) override;
  /// When joins can make several rows of one event, this follows the last.
  void endEvent(Frame& frame);

  void save(StateWriter& out) const override;
  void restore(StateReader& in) override;

 private:
  struct Group;
  struct Partition;

  /// The arguments of the aggregates follow it.
  struct Entry {
    Link<Entry> by_age;
    Link<Entry> in_group;
    /// That of the group's next row, which is far away in memory when this one leaves.
    Time next_start;
    Group* group = nullptr;
    Time time;
    std::uint64_t serial = 0;
    Aggregator::Taken taken = 0;
    bool uncertain = false;
  };

  /// Behind an entry's arguments, in a window with ROWS.
  struct Seat {
    Link<Seat> link;
    Entry* entry = nullptr;
    Partition* partition = nullptr;
  };

  struct Group : Totals {
    Chain<Entry, &Entry::in_group> entries;
    Link<Group> link;
    std::uint32_t uncertain_rows = 0;
    /// Its place in `groups_`, only while that is being saved.
    std::uint32_t number = 0;
    /// It is in `changed_`, perhaps because a row arrived.
    bool changed = false;
    bool arrived = false;
  };

  struct Partition : Keyed {
    Chain<Seat, &Seat::link> seats;
    std::uint32_t size = 0;
    std::uint32_t since_step = 0;
  };

  void clear();
  Group& openGroup(const Key& key);
  Entry& addEntry(Group& group, Frame& frame);
  Seat& seatOf(Entry& entry) const { return *static_cast<Seat*>(pool_.extraOf(entry)); }
  void joinGroup();
  /// True when the row completes a step of SLIDE.
  bool enterPartition(Entry& entry, Frame& frame);
  void removeEntry(Entry& entry);
  void markChanged(Group& group);
  void erase(Group& group);
  /// Reports the groups in `changed_`, and erases those that are empty.
  void flush(Frame& frame);
  void onTimer(Frame& frame);
  void reportStep(const Partition* partition, Time until, Frame& frame);
  void saveEntry(Entry& entry, StateWriter& out) const;
  void restoreEntry(Group& group, StateReader& in);

  const plan::Source& source_;
  WindowShape shape_;
  bool has_alarm_;
  bool has_joins_;
  bool groups_are_partitions_;
  RuleStatus& rule_;
  Stage& next_;
  Budget& budget_;
  Aggregator aggregator_;
  Pool<Entry> pool_;
  Chain<Entry, &Entry::by_age> entries_;
  KeyMap<Group> by_key_;
  Chain<Group, &Group::link> groups_;
  RowMaker partition_key_;
  KeyMap<Partition> partitions_;
  /// The group that a row is being added to, which needs no telling that it changed.
  const Group* growing_ = nullptr;
  /// The newest entry is put behind its group's last only when that has had time to be fetched.
  struct {
    Entry* entry = nullptr;
    Time start;
  } joining_;
  std::vector<Group*> changed_;
  std::uint64_t rows_ = 0;
  Timer timer_;
};

}  // namespace edge::rules
