#pragma once

#include <optional>
#include <vector>

#include "cleaning/filters/filters.h"
#include "cleaning/output/findings.h"

namespace edge::cleaning {

/// A zone, or a portal and perhaps the way through it.
struct Checkpoint {
  PlaceId place = PlaceId::kNowhere;
  Direction direction = Direction::kNone;

  bool operator==(const Checkpoint&) const = default;
};

/// The declared routes: the checkpoints that goods go by, in order.
class Routes {
 public:
  /// Reads `[routes]`. Throws Error.
  Routes(const Setting& tables, const Layout& layout);

  bool isEmpty() const { return routes_.empty(); }
  bool isCheckpoint(PlaceId place) const { return is_checkpoint_[indexOf(place)]; }

  /// What a tag that took `took` from one checkpoint to another must have gone by. Where several
  /// routes lead that way, it is what they share. Nothing when none does.
  std::optional<std::vector<Checkpoint>> between(const Epc& epc, Checkpoint from, Checkpoint to,
                                                 Duration took) const;

 private:
  struct Route {
    std::vector<Checkpoint> checkpoints;
    EpcFilter epcs;
    Duration within = 24h;
  };

  std::vector<Route> routes_;
  /// By PlaceId.
  std::vector<bool> is_checkpoint_;
};

}  // namespace edge::cleaning
