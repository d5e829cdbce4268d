#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <vector>

#include "core/observation.h"

namespace edge {

/// Carries reports from the drivers' threads to the pipeline's.
class ReportQueue {
 public:
  /// Waits while the queue is full, unless `stop` is requested: nothing is ever dropped.
  void push(Report report, const std::stop_token& stop);

  /// All the reports that are queued, after waiting at most `patience` for the first.
  std::vector<Report> take(Duration patience, const std::stop_token& stop);

 private:
  /// In reads and reports. Small enough to stay in a processor's cache.
  static constexpr std::size_t kCapacity = 16'384;

  std::mutex mutex_;
  std::condition_variable_any has_reports_;
  std::condition_variable_any has_room_;
  std::vector<Report> reports_;
  std::size_t weight_ = 0;
};

}  // namespace edge
