#include "cleaning/portals/trigger.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace edge::cleaning {
namespace {

constexpr std::size_t kWindowsRemembered = 64;
constexpr std::size_t kCrossingsRemembered = 16;
constexpr std::size_t kWindowsForSpacing = 8;
/// A beam that clears for less than this saw a gap in one load, or its contact bounced.
constexpr Duration kChatter = 200ms;
/// How far outside its window, after the offset, a load may cross.
constexpr Duration kTolerance = 2500ms;

constexpr Duration kLargestOffset = 15s;
/// Seconds by which the crossings of a belt's cartons scatter around the offset, at most.
constexpr double kScatter = 1.5;
/// Evenly spaced cartons fit an offset of one carton more just as well, so each second of offset
/// must pay for itself: a little always, and more while there are few crossings to go by.
constexpr double kCostPerSecond = 0.015;
constexpr double kEarlyCostPerSecond = 0.12;

Time middleOf(const Trigger::Window& window) {
  return window.end == kNever ? window.start : window.start + (window.end - window.start) / 2;
}

}  // namespace

void Trigger::onInput(Time time, bool blocked, Time listening_since) {
  const bool is_first = std::exchange(last_input_, time) < listening_since;
  if (is_first && !blocked && time > listening_since && time - listening_since < kTolerance) {
    interrupt(listening_since);
    windows_.push_back({++window_count_, listening_since});
  }
  const bool open = !windows_.empty() && windows_.back().end == kNever;
  if (blocked == open) return;
  if (!blocked) {
    interrupt(time);
  } else if (!windows_.empty() && time - windows_.back().end < kChatter) {
    windows_.back().end = kNever;
  } else {
    windows_.push_back({++window_count_, time});
  }
  if (windows_.size() > kWindowsRemembered) windows_.pop_front();
}

void Trigger::interrupt(Time time) {
  if (windows_.empty() || windows_.back().end != kNever) return;
  windows_.back().end = std::max(time, windows_.back().start);
}

std::optional<Trigger::Window> Trigger::windowFor(Time crossing, Duration leeway) const {
  const Time time = crossing - offset_;
  std::optional<Window> nearest;
  Duration least = std::max(kTolerance, leeway);
  for (const Window& window : windows_) {
    const Duration distance = std::max({window.start - time, time - window.end, Duration{}});
    if (distance >= least) continue;
    least = distance;
    nearest = window;
  }
  return nearest;
}

std::optional<Trigger::Window> Trigger::window(std::uint64_t number) const {
  const auto found = std::ranges::find(windows_, number, &Window::number);
  return found == windows_.end() ? std::nullopt : std::optional(*found);
}

Time Trigger::knownBy(Time crossing) const { return crossing - offset_ + kTolerance; }

Duration Trigger::spacing() const {
  Duration least = 1h;
  const std::size_t first = windows_.size() - std::min(windows_.size(), kWindowsForSpacing);
  for (std::size_t at = first + 1; at < windows_.size(); ++at) {
    least = std::min(least, windows_[at].start - windows_[at - 1].start);
  }
  return least;
}

void Trigger::learn(Time crossing) {
  crossings_.push_back(crossing);
  if (crossings_.size() > kCrossingsRemembered) crossings_.pop_front();

  // A photocell behind the antennas has not seen the latest crossing yet, so older ones propose
  // too.
  Duration best{};
  double best_fit = fitOf(best);
  const auto consider = [&](Duration offset) {
    if (std::chrono::abs(offset) > kLargestOffset) return;
    const double fit = fitOf(offset);
    if (fit <= best_fit) return;
    best_fit = fit;
    best = offset;
  };
  consider(offset_);
  for (const Time proposer : {crossing, crossings_[crossings_.size() / 2], crossings_.front()}) {
    for (const Window& window : windows_) consider(proposer - middleOf(window));
  }
  // At a door the beam is blocked for longer than the tags take, and where in the window they cross
  // depends on which way the forklift faces. There is nothing to learn from that.
  const auto inside = std::ranges::count_if(crossings_, [&](Time at) { return isInWindow(at); });
  const bool aligned = std::chrono::abs(best) < kTolerance && 2 * inside >= std::ssize(crossings_);
  offset_ = aligned ? Duration{} : best;
}

bool Trigger::isInWindow(Time time) const {
  return std::ranges::any_of(
      windows_, [&](const Window& window) { return time >= window.start && time <= window.end; });
}

double Trigger::fitOf(Duration offset) const {
  double fit = 0;
  for (const Time crossing : crossings_) {
    double best = 0;
    for (const Window& window : windows_) {
      // Anywhere in a long window is as good as its middle.
      const double slack = window.end == kNever
                               ? 0
                               : std::max(toSeconds(window.end - window.start) / 2 - kScatter, 0.0);
      const double miss =
          std::max(std::abs(toSeconds(crossing - offset - middleOf(window))) - slack, 0.0);
      best = std::max(best, 1 - miss * miss / (kScatter * kScatter));
    }
    fit += best;
  }
  const auto count = static_cast<double>(crossings_.size());
  return fit / count - std::abs(toSeconds(offset)) * (kCostPerSecond + kEarlyCostPerSecond / count);
}

}  // namespace edge::cleaning
