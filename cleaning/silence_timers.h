#pragma once

#include <algorithm>
#include <compare>
#include <functional>
#include <map>
#include <queue>
#include <vector>

#include "cleaning/listening.h"
#include "cleaning/tag_table.h"

namespace edge::cleaning {

/// Cannot be cancelled: its owner remembers `due`, and ignores a timer that differs.
struct Timer {
  /// One that fires when the present and every reader of the place have reached `time`.
  Timer(Time time, PlaceId of_place, Slot of_tag = kNoSlot)
      : due(time), place(of_place), slot(of_tag) {}

  /// One that waits for no reader.
  static Timer byTheClock(Time time, PlaceId of_place, Slot of_tag) {
    Timer timer(time, of_place, of_tag);
    timer.waits_for_readers = false;
    return timer;
  }

  Time due;
  PlaceId place;
  bool waits_for_readers = true;
  /// The tag that it is for, or kNoSlot for the place itself.
  Slot slot;

  auto operator<=>(const Timer&) const = default;
};

/// The cleaner's present, and its timers. The cost of a timer hardly depends on how many there are.
class SilenceTimers {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    virtual void onTimer(const Timer& timer) = 0;
    /// A hint that the timer will soon fire.
    virtual void prefetch(const Timer& timer) = 0;
  };

  SilenceTimers(const Listening& listening, std::size_t reader_count, Owner& owner);

  Time now() const { return now_; }
  /// The first time that was given to advanceTo().
  Time started() const { return started_; }
  Time nextDeadline() const { return next_; }

  void set(const Timer& timer);

  void advanceTo(Time time) {
    // A backlog's reads come from before the present, and so may the timers that they set.
    time = std::max(time, now_);
    if (time >= next_) fireUpTo(time);
    now_ = time;
    started_ = std::min(started_, now_);
  }

  /// Fires the timers that were waiting only for this reader, if it has caught up with them.
  void onProgress(ReaderId reader) {
    if (indexOf(reader) < waiting_.size() && !waiting_[indexOf(reader)].empty()) release(reader);
  }
  void onProgressOfAll();

 private:
  using Heap = std::priority_queue<Timer, std::vector<Timer>, std::greater<>>;

  void fireUpTo(Time time);
  void openBucket();
  void release(ReaderId reader);
  void findNext();

  const Listening& listening_;
  Owner& owner_;
  Time now_ = kLongAgo;
  Time started_ = kNever;
  Time next_ = kNever;
  /// Later timers lie unsorted in buckets, by the bucket's start, so that the heap stays small.
  std::map<Time, std::vector<Timer>> buckets_;
  Heap soon_;
  /// By reader: timers that are due, but for that reader's progress.
  std::vector<Heap> waiting_;
};

}  // namespace edge::cleaning
