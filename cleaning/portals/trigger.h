#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "core/time.h"

namespace edge::cleaning {

/// A portal's photocell: the windows in which it was blocked, and how long after a window the
/// tags that blocked it cross the antennas.
class Trigger {
 public:
  struct Window {
    std::uint64_t number = 0;
    Time start;
    /// kNever while it is still blocked.
    Time end = kNever;

    static void archive(auto& self, auto& archive) { archive(self.number, self.start, self.end); }
  };

  /// A beam that first of all clears is taken to have been blocked since `listening_since`.
  void onInput(Time time, bool blocked, Time listening_since);
  /// Ends an open window whose end will not be heard.
  void interrupt(Time time);

  /// The window of tags that crossed at `crossing`, if there is one near enough. `leeway` is
  /// how far off `crossing` may be, as for a load that stopped in the portal.
  std::optional<Window> windowFor(Time crossing, Duration leeway = {}) const;
  std::optional<Window> window(std::uint64_t number) const;
  /// True when the crossing, less the offset, is right inside a window.
  bool wasBlockedFor(Time crossing) const { return isInWindow(crossing - offset_); }
  /// By this time, any window for `crossing` has begun.
  Time knownBy(Time crossing) const;
  /// The shortest time between two of the latest windows, or a long time.
  Duration spacing() const;

  /// Learns the offset from a group of tags that crossed together.
  void learn(Time crossing);

  static void archive(auto& self, auto& archive) {
    archive(self.windows_, self.crossings_, self.offset_, self.last_input_, self.window_count_);
  }

 private:
  bool isInWindow(Time time) const;
  double fitOf(Duration offset) const;

  std::deque<Window> windows_;
  std::deque<Time> crossings_;
  Duration offset_{};
  Time last_input_ = kLongAgo;
  std::uint64_t window_count_ = 0;
};

}  // namespace edge::cleaning
