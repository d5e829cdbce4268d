#pragma once

#include <cstdint>
#include <string_view>

#include "core/time.h"

namespace edge {

/// Logs warnings, but so few a minute that a fault on every read cannot fill the disk.
class ProblemLog {
 public:
  ProblemLog() = default;
  ProblemLog(const ProblemLog&) = delete;
  ProblemLog& operator=(const ProblemLog&) = delete;
  ~ProblemLog() { tellOfUnshown(); }

  void write(std::string_view line);

 private:
  static constexpr std::uint64_t kMostEachMinute = 100;

  void tellOfUnshown();

  Time minute_end_ = kLongAgo;
  std::uint64_t count_ = 0;
};

}  // namespace edge
