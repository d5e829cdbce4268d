#pragma once

#include <algorithm>
#include <cstdint>

#include "cleaning/power.h"

namespace edge::cleaning {

/// A run of reads in which a rival zone hears a tag far better than its own zone ever does.
/// Strengths take many seconds to show that, as they remember the old levels, and cannot say when
/// it began. It is four bytes, because every tag has one.
class Reversal {
 public:
  void addRivalRead(const Read& read) {
    const int bar = dbmOf(read) - kMarginDb;
    if (rival_reads_ == 0 || (home_reads_ == 0 && bar > bar_dbm_ + kHoppingDb)) {
      *this = {};
      bar_dbm_ = static_cast<std::int8_t>(bar);
    }
    if (bar >= bar_dbm_ - kHoppingDb && rival_reads_ < kMostReads) ++rival_reads_;
  }

  void addHomeRead(const Read& read) {
    if (rival_reads_ == 0) return;
    if (dbmOf(read) > bar_dbm_) {
      *this = {};
    } else if (home_reads_ < kMostReads) {
      ++home_reads_;
    }
  }

  /// A run lapses unless the rival keeps reading.
  void letPass(std::int64_t milliseconds) {
    if (age_ms_ + milliseconds > rival_reads_ * kMsPerRead) {
      *this = {};
    } else {
      age_ms_ = static_cast<std::uint16_t>(age_ms_ + milliseconds);
    }
  }

  /// Both zones have been heard in it, so it is neither a stray read nor one reader's turn.
  bool isClear() const { return rival_reads_ >= 3 && home_reads_ >= 2; }
  /// From its first read to the tag's last.
  Duration age() const { return std::chrono::milliseconds(age_ms_); }

 private:
  /// Well beyond what frequency hopping opens between two antennas...
  static constexpr int kMarginDb = 10;
  /// ...or between the reads of one.
  static constexpr int kHoppingDb = 6;
  static constexpr std::int64_t kMsPerRead = 2500;
  static constexpr int kMostReads = 15;

  static int dbmOf(const Read& read) { return std::clamp(centiDbmOf(read) / 100, -110, 127); }

  std::uint16_t age_ms_ = 0;
  /// A stronger read by the tag's own zone ends the run.
  std::int8_t bar_dbm_ = 0;
  std::uint8_t rival_reads_ : 4 = 0;
  std::uint8_t home_reads_ : 4 = 0;
};

}  // namespace edge::cleaning
