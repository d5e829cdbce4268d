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

 private:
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
  };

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
