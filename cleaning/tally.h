#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "core/counters.h"

namespace edge::cleaning {

/// A Counter for the hot path: it spares each read an atomic addition.
class Tally {
 public:
  Tally(Counters& counters, std::string_view name) : counter_(counters[name]) {}

  void add() { ++unpublished_; }
  void publish() {
    if (unpublished_ != 0) counter_.add(std::exchange(unpublished_, 0));
  }

 private:
  Counter& counter_;
  std::uint64_t unpublished_ = 0;
};

/// What a zone or a portal made of one read.
enum class Intake : std::uint8_t {
  /// The first of a stay or a visit.
  kNew,
  /// Folded into what was known.
  kRepeat,
  /// The very same read had been delivered before.
  kDuplicate,
  /// There was no room for its tag.
  kRefused,
};

}  // namespace edge::cleaning
