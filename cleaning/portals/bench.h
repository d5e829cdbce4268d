#pragma once

#include <vector>

#include "cleaning/portals/portal.h"
#include "cleaning/portals/trace.h"
#include "cleaning/tag_table.h"

namespace edge::cleaning {

/// A packing bench, where tags are put down rather than carried through. A load is the tags that
/// came until none had come for `close_after`. Those that still lie there are in no later load.
class Bench final : public Portal {
 public:
  Bench(const PortalSpec& spec, const Context& context);

  Intake onRead(const Read& read, const AntennaRole& role) override;
  void onTimer(const Timer& timer) override;
  void flush() override { close(true); }
  Time undecidedSince(const Epc& epc) const override;

  // bench_state.cpp
  void save(ArchiveWriter& archive) const override;
  void restore(ArchiveReader& archive, bool wired_the_same) override;
  void recallSighting(const Epc& epc, Time start) override;
  void recall(const Pass& pass) override;
  void resume() override;

 private:
  /// A packer's body hides a tag for less than this. After it, the tag is new again.
  static constexpr Duration kTakenAwayAfter = 30s;

  struct Item {
    Epc epc;
    Time first_read;
    Time last_read;
    Time timer_due = kNever;
    /// Only while it is in the open load.
    Trace trace;
    std::uint32_t reads = 0;
    bool in_open_load = false;
    bool has_strength = false;

    bool seenOnce() const { return reads <= 1; }

    static void archive(auto& self, auto& archive) {
      archive(self.epc, self.first_read, self.last_read, self.reads, self.in_open_load);
    }
  };

  Item& recallItem(const Epc& epc, Time first_read);
  bool makeRoom();
  void onItemTimer(const Timer& timer);
  void close(bool partial);
  void report(Item& item, const Load& load);

  const PortalSpec& spec_;
  Context context_;
  Counter& evicted_;
  TagTable<Item> items_;
  /// In the order they came.
  std::vector<Slot> open_load_;
  Time last_newcomer_ = kLongAgo;
  Time close_due_ = kNever;
};

}  // namespace edge::cleaning
