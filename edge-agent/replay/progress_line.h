#pragma once

#include <chrono>

#include "edge-agent/replay/replay.h"

namespace edge {

/// Keeps one line on standard error up to date during a long replay, if that is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(const ReplayProgress& progress);
  void clear();

 private:
  std::chrono::steady_clock::time_point due_;
  bool is_terminal_;
  bool is_shown_ = false;
};

}  // namespace edge
