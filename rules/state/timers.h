#pragma once

#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

#include "core/time.h"
#include "rules/state/saved.h"

namespace edge::rules {

/// A rule's place in the order in which rules run. Tables come before all of them, at zero.
enum class Rank : std::uint32_t {};

class Timer;

/// The engine's present, and what is due after it.
class Timers {
 public:
  const Time& now() const { return now_; }
  void setNow(Time now) { now_ = now; }

  /// kNever when no timer is armed.
  Time nextDeadline() const { return next_; }
  /// These two only while one is. Timers of one deadline go by rank, and then in the order they
  /// were made.
  Rank nextRank() const { return armed_.front().rank; }
  void fireNext();

 private:
  friend class Timer;

  struct Armed {
    Time deadline;
    Rank rank;
    std::uint32_t number;
    Timer* timer;

    bool operator<(const Armed& other) const {
      return std::tie(deadline, rank, number) > std::tie(other.deadline, other.rank, other.number);
    }
  };

  void noteNext() { next_ = armed_.empty() ? kNever : armed_.front().deadline; }

  Time now_ = kLongAgo;
  Time next_ = kNever;
  /// A heap.
  std::vector<Armed> armed_;
  std::uint32_t made_ = 0;
};

/// Wakes the owner of a queue whose deadlines only grow. The owner arms it for the queue's head
/// whenever it adds, and after it fires; so it may fire when the head has gone and nothing is due.
class Timer {
 public:
  Timer(Timers& timers, Rank rank, std::function<void()> on_due)
      : timers_(timers), rank_(rank), number_(timers.made_++), on_due_(std::move(on_due)) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// Does nothing while it is armed.
  void arm(Time deadline) {
    if (deadline_ == kNever) enqueue(deadline);
  }
  /// It takes time in proportion to all the timers that are armed.
  void disarm();
  /// kNever unless it is armed.
  Time deadline() const { return deadline_; }

  void save(StateWriter& out) const { out(deadline_); }
  void restore(StateReader& in);

 private:
  friend class Timers;

  void enqueue(Time deadline);

  Timers& timers_;
  Rank rank_;
  std::uint32_t number_;
  Time deadline_ = kNever;
  std::function<void()> on_due_;
};

}  // namespace edge::rules
