#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/clock.h"
#include "core/counters.h"
#include "core/observation.h"

namespace edge {

/// Carries reports from the drivers' threads to the pipeline's, in bounded memory. When full it
/// holds drivers up; then it merges the repeats of a tag at an antenna; only then does it drop.
///
/// A reader is reported down for any time of which it cannot give a whole account, so that nothing
/// is concluded from the silence: while reads were merged or dropped, or the agent was suspended.
class ReportQueue {
 public:
  struct Limits {
    /// In reads and reports. Small enough to stay in a processor's cache.
    std::size_t capacity = 16'384;
    /// How long a driver is held up. Readers hang up when their keepalives go unanswered.
    Duration patience = 2s;
    /// For what comes after that, from all readers together.
    std::size_t merged_reads = 131'072;
    std::size_t other_inputs = 65'536;
  };

  explicit ReportQueue(Counters& counters) : ReportQueue(counters, Limits(), currentTime) {}
  ReportQueue(Counters& counters, Limits limits, std::function<Time()> clock);

  /// `name` is that of the report's reader.
  void push(Report report, const std::string& name, const std::stop_token& stop);

  /// All the reports that are queued, after waiting at most `patience` for the first. Calls that
  /// are seconds apart, with no push() between them, are taken for a suspend.
  std::vector<Report> take(Duration patience, const std::stop_token& stop);

  /// Makes the take() that is waiting, or else the next, return. For any thread.
  void wake();

 private:
  /// What one reader has sent since its driver's patience ran out.
  struct Overflow {
    Report report;
    /// By tag and antenna: where in `report` its repeats are merged. Its first read stays whole.
    std::map<std::pair<Epc, std::uint16_t>, std::optional<std::size_t>> repeats;
  };
  struct Lane {
    /// As its driver last gave it.
    Health health;
    /// The time that it cannot account for, as a `down` and an end.
    std::optional<Health> lapse;
    Time lapse_end = kLongAgo;
  };

  void absorb(Report report, Lane& lane);
  /// False when the read lost something: it was merged or dropped.
  bool keepWhole(Read read, Overflow& overflow);
  void watchForSuspend();
  static void noteLapse(Lane& lane, Time from, Time to, const char* reason);

  Limits limits_;
  std::function<Time()> clock_;
  Counter& merged_;
  Counter& dropped_reads_;
  Counter& dropped_others_;

  std::mutex mutex_;
  std::condition_variable_any has_reports_;
  std::condition_variable_any has_room_;
  std::vector<Report> reports_;
  std::size_t weight_ = 0;
  std::map<ReaderId, Lane> lanes_;
  std::map<ReaderId, Overflow> overflows_;
  std::size_t overflow_reads_ = 0;
  std::size_t overflow_others_ = 0;
  Time last_awake_ = kNever;
  bool woken_ = false;
};

}  // namespace edge
