#include "edge-agent/live/report_queue.h"

#include <utility>

namespace edge {

void ReportQueue::push(Report report, const std::stop_token& stop) {
  {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, stop, [this] { return weight_ < kCapacity; });
    weight_ += 1 + report.reads.size() + report.others.size();
    reports_.push_back(std::move(report));
  }
  has_reports_.notify_one();
}

std::vector<Report> ReportQueue::take(Duration patience, const std::stop_token& stop) {
  std::vector<Report> taken;
  {
    std::unique_lock lock(mutex_);
    has_reports_.wait_for(lock, stop, patience, [this] { return !reports_.empty(); });
    taken.swap(reports_);
    weight_ = 0;
  }
  has_room_.notify_all();
  return taken;
}

}  // namespace edge
