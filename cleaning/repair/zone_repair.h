#pragma once

#include <deque>

#include "cleaning/repair/contents.h"
#include "cleaning/repair/load_repair.h"

namespace edge::cleaning {

/// Gives a packed tag that no zone reads the stays of its parent. A family is reviewed a few
/// seconds after any of it has moved, when the zone has read all of it that it is going to.
class ZoneRepair final : public MovementSink {
 public:
  ZoneRepair(const RepairContext& context, Contents& contents, const LoadRepair& loads,
             MovementSink& next)
      : context_(context), contents_(contents), loads_(loads), next_(next) {}

  /// Ends an inferred stay before anything else is reported of its tag.
  void onMovement(Movement movement) override;

  /// Takes over what the zones already know of a new item.
  void adopt(Item& item) const;
  void onPacked(Item& child) { scheduleReview(child); }
  /// Ends what was inferred from the child's parent.
  void onUnpacking(Item& child);

  Time nextDeadline() const { return reviews_.empty() ? kNever : reviews_.front().due; }
  void onDeadline();

  /// As those of Repair.
  bool recall(const Arrival& arrival, bool by_portal);
  bool recall(const Departure& departure);
  void skipReviewsBefore(Time time);

 private:
  struct Review {
    Time due;
    Epc epc;
  };

  void note(Item& item, const Movement& movement);
  void scheduleReview(Item& item);
  void imply(Item& container) const;
  void follow(Item& child);
  bool mayInferArrival(const Item& child, const Stay& parents) const;
  void depart(Item& item, Time time);

  const RepairContext& context_;
  Contents& contents_;
  const LoadRepair& loads_;
  MovementSink& next_;
  /// In order of time.
  std::deque<Review> reviews_;
};

}  // namespace edge::cleaning
