#pragma once

#include <deque>
#include <map>
#include <vector>

#include "cleaning/order/ordered_sink.h"
#include "core/counters.h"
#include "core/observation.h"

namespace edge::cleaning {

/// Merges the reports of all readers into one order. Inputs wait as long as the tardiest reader
/// has lately needed, and never longer than `max_delay`, so a prompt site pays almost nothing.
/// Nothing is dropped: what comes later still is passed on at once, and counted.
class ReorderBuffer {
 public:
  /// 16 MiB of reads. Past this the oldest leave before their time.
  static constexpr std::size_t kMostWaiting = std::size_t{1} << 18;

  ReorderBuffer(Duration max_delay, OrderedSink& sink, Counters& counters);

  void setMaxDelay(Duration max_delay) { max_delay_ = max_delay; }

  void add(Report report);

  /// Passes on what has waited long enough, now that the time is `now`.
  void release(Time now);

  /// Passes on everything.
  void drain(Time now);

  /// How far the sink's present trails the real one.
  Duration delay() const;

  /// The time of the earliest input that waits, or kNever.
  Time earliest() const;

 private:
  struct Lane {
    std::deque<Read> reads;
    Time reported = kLongAgo;
    Time passed_on = kLongAgo;
  };

  void noteLateness(Time happened);
  void addReads(Lane& lane, std::vector<Read>& reads);
  void releaseUpTo(Time horizon);
  void gatherReadsUpTo(Time horizon);

  Duration max_delay_;
  OrderedSink& sink_;
  Counter& late_;
  Counter& released_early_;

  std::vector<Lane> lanes_;
  std::multimap<Time, Observation> observations_;
  std::size_t waiting_reads_ = 0;
  /// Kept between releases for its capacity.
  std::vector<Read> due_;

  Time now_ = kLongAgo;
  Time horizon_ = kLongAgo;
  /// The worst lateness of this period and of the one before, so that a bad moment is forgotten.
  Duration worst_{};
  Duration worst_before_{};
  Time period_end_ = kLongAgo;
};

}  // namespace edge::cleaning
