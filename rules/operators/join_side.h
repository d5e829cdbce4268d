#pragma once

#include "rules/operators/lookup.h"

namespace edge::rules {

/// One stream of a join of streams: each event searches the others' windows, then enters its own.
class JoinSide final : public Inlet {
 public:
  /// `first` is the first of the side's probes.
  JoinSide(Slot slot, StreamWindow& window, Lookup& first, Frame& frame)
      : slot_(slot), window_(window), first_(first), frame_(frame) {}

  /// For an outer join: gives `next` each event that leaves without a match in `other`.
  void keepUnmatched(Slot other_slot, const StreamWindow& other, Stage& next) {
    window_.onUnmatched([this, other_slot, &other, &next](const Event& event) {
      show(event);
      frame_.rows[other_slot] = &absentRow();
      frame_.origin.uncertain = event.uncertain || other.doubtedSince(event.time);
      next.onRow(frame_);
    });
  }

  void onEvent(const Event& event) override {
    show(event);
    first_.onRow(frame_);
    window_.add(event, 0, first_.found());
  }

 private:
  void show(const Event& event) {
    frame_.rows[slot_] = &event;
    frame_.origin = Origin::of(event);
  }

  Slot slot_;
  StreamWindow& window_;
  Lookup& first_;
  Frame& frame_;
};

/// Takes the pairs of an ANTI JOIN, which are found only to mark their events as matched.
class Discard final : public Stage {
 public:
  void onRow(Frame& /*frame*/) override {}
};

}  // namespace edge::rules
