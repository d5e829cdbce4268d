#pragma once

#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "cleaning/portals/portal.h"
#include "cleaning/portals/trigger.h"

namespace edge::cleaning {

/// The loads of one portal that have passes and may get more. With a trigger, a load is all that
/// went one way in one window; without, it is what went one way in one group.
class OpenLoads {
 public:
  OpenLoads(PlaceId portal, const Portal::Context& context) : portal_(portal), context_(context) {}

  bool empty() const { return loads_.empty(); }
  std::vector<Load> all() const;

  /// True when this window has ended and its load in this direction has been reported.
  bool isClosed(const Trigger::Window& window, Direction direction) const;

  /// Puts the pass in its load, and gives it that load's id. `confidence` is in the whole of the
  /// group that it came with.
  void add(Pass& pass, double confidence, const std::optional<Trigger::Window>& window, Time now);

  /// Reports the loads that have no window, and those whose window has ended and is not among
  /// `awaited`, the windows of tags that are still under way.
  void closeFinished(Time now, const Trigger& trigger, std::span<const std::uint64_t> awaited);
  void closeWindowless(bool partial);
  void closeAllAsPartial(const Trigger& trigger);

 private:
  struct Open {
    Load load;
    std::optional<Trigger::Window> window;
    Time opened;
    Time last_added;
  };

  void report(Open& open, bool partial);

  PlaceId portal_;
  Portal::Context context_;
  std::vector<Open> loads_;
  /// The latest windows that have had their load, by number.
  std::deque<std::pair<std::uint64_t, Direction>> closed_;
};

}  // namespace edge::cleaning
