#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

#include "core/time.h"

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
  Rank nextRank() const { return armed_.top().rank; }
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

  Time now_ = kLongAgo;
  Time next_ = kNever;
  std::priority_queue<Armed> armed_;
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
    if (!armed_) enqueue(deadline);
  }

 private:
  friend class Timers;

  void enqueue(Time deadline);

  Timers& timers_;
  Rank rank_;
  std::uint32_t number_;
  bool armed_ = false;
  std::function<void()> on_due_;
};

}  // namespace edge::rules
