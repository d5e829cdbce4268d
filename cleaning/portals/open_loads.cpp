#include "cleaning/portals/open_loads.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

/// How long a load waits for tags that are still under way in its window.
constexpr Duration kStragglerWait = 3s;
/// A beam that is blocked for this long is stuck, and what went through is reported in parts.
constexpr Duration kLongestOpenLoad = 2min;
constexpr std::size_t kClosedRemembered = 64;

}  // namespace

bool OpenLoads::isClosed(const Trigger::Window& window, Direction direction) const {
  return std::ranges::count(closed_, std::pair(window.number, direction)) != 0;
}

void OpenLoads::add(Pass& pass, double confidence, const std::optional<Trigger::Window>& window,
                    Time now) {
  const auto number_of = [](const auto& any) { return any ? any->number : 0; };
  auto open = std::ranges::find_if(loads_, [&](const Open& other) {
    return number_of(other.window) == number_of(window) && other.load.direction == pass.direction;
  });
  if (open == loads_.end()) {
    pass.load_id = context_.emitter.newLoadId();
    open = loads_.insert(open, {Load::beginningWith(pass), window, now, now});
  }
  open->load.add(pass, confidence);
  open->last_added = now;
  pass.load_id = open->load.id;
}

std::vector<Load> OpenLoads::all() const {
  std::vector<Load> loads;
  for (const Open& open : loads_) {
    Load& load = loads.emplace_back(open.load);
    if (open.window) load.start = open.window->start;
  }
  return loads;
}

void OpenLoads::closeFinished(Time now, const Trigger& trigger,
                              std::span<const std::uint64_t> awaited) {
  std::erase_if(loads_, [&](Open& open) {
    if (const auto latest = trigger.window(open.window->number)) open.window = latest;
    const bool ended = open.window->end <= now;
    const bool stuck =
        !ended && (context_.listening.hasEnded() || now - open.opened >= kLongestOpenLoad);
    const bool waits = std::ranges::count(awaited, open.window->number) != 0 &&
                       now - std::max(open.last_added, open.window->end) < kStragglerWait;
    if (!stuck && (!ended || waits)) return false;
    if (ended) closed_.emplace_back(open.window->number, open.load.direction);
    if (closed_.size() > kClosedRemembered) closed_.pop_front();
    report(open, stuck);
    return true;
  });
}

void OpenLoads::closeWindowless(bool partial) {
  std::erase_if(loads_, [&](Open& open) {
    if (!open.window) report(open, partial);
    return !open.window;
  });
}

void OpenLoads::closeAllAsPartial(const Trigger& trigger) {
  for (Open& open : std::exchange(loads_, {})) {
    const auto latest = open.window ? trigger.window(open.window->number) : std::nullopt;
    if (latest) open.window = latest;
    report(open, true);
  }
}

void OpenLoads::report(Open& open, bool partial) {
  Load& load = open.load;
  if (open.window) {
    load.start = open.window->start;
    if (open.window->end != kNever) load.end = open.window->end;
  }
  load.partial = partial || wasInterrupted(context_, portal_, load.start - kStragglerWait);
  std::sort(load.epcs.begin(), load.epcs.end());
  load.epcs.erase(std::unique(load.epcs.begin(), load.epcs.end()), load.epcs.end());
  context_.listener.onLoad(std::move(load));
}

}  // namespace edge::cleaning
