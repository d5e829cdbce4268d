#include "tests/bench/engine/loops.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <array>
#include <deque>

#include "core/random.h"

namespace edge::bench::loops {
namespace {

struct TagHash {
  using is_avalanching = void;
  std::size_t operator()(const Tag& tag) const {
    return static_cast<std::size_t>(mixBits(tag.low + tag.high * 0x9E3779B97F4A7C15));
  }
};

template <typename State>
using ByTag = boost::unordered_flat_map<Tag, State, TagHash>;

/// The attempts that have begun and are neither settled nor too old.
class Attempts {
 public:
  explicit Attempts(Duration window) : window_(window) {}

  void open(const Seen& seen) {
    OfTag& of_tag = by_tag_.try_emplace(seen.tag, OfTag{opened_}).first->second;
    ++of_tag.count;
    queue_.push_back({seen.time + window_, seen.tag, opened_++});
  }

  /// Ends the tag's attempts, and gives their number.
  std::uint64_t settle(const Tag& tag) {
    const auto found = by_tag_.find(tag);
    if (found == by_tag_.end()) return 0;
    const std::uint64_t count = found->second.count;
    by_tag_.erase(found);
    return count;
  }

  /// Ends the attempts whose time is up, and gives their number.
  std::uint64_t expire(Time now) {
    std::uint64_t count = 0;
    for (; !queue_.empty() && queue_.front().deadline <= now; queue_.pop_front()) {
      const auto found = by_tag_.find(queue_.front().tag);
      if (found == by_tag_.end() || found->second.first > queue_.front().number) continue;
      ++count;
      if (--found->second.count == 0) by_tag_.erase(found);
    }
    return count;
  }

 private:
  struct OfTag {
    /// The tag's attempts with lower numbers are settled.
    std::uint64_t first = 0;
    std::uint64_t count = 0;
  };
  struct Attempt {
    Time deadline;
    Tag tag;
    std::uint64_t number = 0;
  };

  Duration window_;
  ByTag<OfTag> by_tag_;
  std::deque<Attempt> queue_;
  std::uint64_t opened_ = 0;
};

}  // namespace

std::uint64_t filter(const Workload& workload, Duration /*unused*/) {
  std::uint64_t rows = 0;
  for (const Seen& seen : workload.plain) {
    if (seen.zone == 1 && seen.rssi > -50) ++rows;
  }
  return rows;
}

std::uint64_t manyFilters(const Workload& workload, Duration /*unused*/) {
  boost::unordered_flat_set<Tag, TagHash> watched;
  for (const Epc& epc : workload.watched) watched.insert(tagOf(epc));
  std::uint64_t rows = 0;
  for (const Seen& seen : workload.plain) rows += watched.count(seen.tag);
  return rows;
}

std::uint64_t aggregate(const Workload& workload, Duration window) {
  struct Total {
    double sum = 0;
    std::uint32_t count = 0;
  };
  ByTag<Total> totals;
  std::deque<Seen> held;
  std::uint64_t rows = 0;
  for (const Seen& seen : workload.plain) {
    for (; !held.empty() && held.front().time + window <= seen.time; held.pop_front()) {
      const auto old = totals.find(held.front().tag);
      old->second.sum -= held.front().rssi;
      if (--old->second.count == 0) totals.erase(old);
    }
    held.push_back(seen);
    Total& total = totals[seen.tag];
    total.sum += seen.rssi;
    // Volatile, or the compiler would not work out an average that nobody reads.
    [[maybe_unused]] const volatile double average = total.sum / ++total.count;
    ++rows;
  }
  return rows;
}

std::uint64_t join(const Workload& workload, Duration window) {
  const auto side_of = [](const Seen& seen) { return seen.zone < 4 ? 0 : 1; };
  ByTag<std::array<std::uint32_t, 2>> counts;
  std::deque<Seen> held;
  std::uint64_t rows = 0;
  for (const Seen& seen : workload.plain) {
    for (; !held.empty() && held.front().time + window <= seen.time; held.pop_front()) {
      const auto old = counts.find(held.front().tag);
      --old->second[side_of(held.front())];
      if (old->second[0] + old->second[1] == 0) counts.erase(old);
    }
    held.push_back(seen);
    auto& sides = counts[seen.tag];
    ++sides[side_of(seen)];
    rows += sides[1 - side_of(seen)];
  }
  return rows;
}

std::uint64_t sequence(const Workload& workload, Duration window) {
  Attempts attempts(window);
  std::uint64_t rows = 0;
  for (const Seen& seen : workload.plain) {
    attempts.expire(seen.time);
    if (seen.zone == 1) attempts.open(seen);
    if (seen.zone == 2) rows += attempts.settle(seen.tag);
  }
  return rows;
}

std::uint64_t negation(const Workload& workload, Duration window) {
  Attempts attempts(window);
  std::uint64_t rows = 0;
  for (const Seen& seen : workload.plain) {
    attempts.expire(seen.time);
    if (seen.zone == 1) attempts.open(seen);
    if (seen.zone == 2) attempts.settle(seen.tag);
    if (seen.zone == 3) rows += attempts.settle(seen.tag);
  }
  return rows;
}

std::uint64_t absence(const Workload& workload, Duration window) {
  Attempts attempts(window);
  std::uint64_t rows = 0;
  for (const Seen& seen : workload.plain) {
    rows += attempts.expire(seen.time);
    if (seen.zone == 1) attempts.open(seen);
    if (seen.zone == 2) attempts.settle(seen.tag);
  }
  return rows + attempts.expire(kNever);
}

}  // namespace edge::bench::loops
