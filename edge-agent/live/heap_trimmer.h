#pragma once

#include <malloc.h>

#include <cstdint>

namespace edge {

/// Gives back to the system the memory that a burst of work has left free, which glibc would keep.
class HeapTrimmer {
 public:
  /// Call it every few seconds, with a running total of the work done.
  void note(std::uint64_t work) {
    const bool busy = work - work_ >= kBurst;
    // Only once after a burst, as it stalls the caller for as long as the heap takes to walk.
    if (was_busy_ && !busy) malloc_trim(0);
    was_busy_ = busy;
    work_ = work;
  }

 private:
  static constexpr std::uint64_t kBurst = 10'000;

  std::uint64_t work_ = 0;
  bool was_busy_ = false;
};

}  // namespace edge
