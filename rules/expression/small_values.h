#pragma once

#include <cstddef>
#include <utility>

#include "rules/limits.h"

namespace edge::rules {

/// While one lives, functions on its thread make only short texts and lists. A rule's MEMORY
/// bounds its state, but a few nested calls can hold megabytes each outside it.
class SmallValuesOnly {
 public:
  /// In bytes or items.
  static constexpr std::size_t kLongest = 4096;

  SmallValuesOnly() = default;
  ~SmallValuesOnly() { in_force = was_in_force_; }
  SmallValuesOnly(const SmallValuesOnly&) = delete;
  SmallValuesOnly& operator=(const SmallValuesOnly&) = delete;

  static std::size_t longestText() { return in_force ? kLongest : kLongestText; }
  static std::size_t longestList() { return in_force ? kLongest : kLongestList; }

 private:
  static inline thread_local bool in_force = false;
  bool was_in_force_ = std::exchange(in_force, true);
};

}  // namespace edge::rules
