#pragma once

#include <cstddef>
#include <vector>

namespace edge {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

/// Memory that lies in huge pages when it fills one and the kernel has them. A look-up among a
/// million tags otherwise spends more on translating its addresses than on its work.
void* allocateHuge(std::size_t bytes);
void freeHuge(void* memory, std::size_t bytes);

template <typename T>
struct HugeAllocator {
  using value_type = T;

  T* allocate(std::size_t count) { return static_cast<T*>(allocateHuge(count * sizeof(T))); }
  void deallocate(T* items, std::size_t count) { freeHuge(items, count * sizeof(T)); }
  bool operator==(const HugeAllocator&) const = default;
};

template <typename T>
using HugeVector = std::vector<T, HugeAllocator<T>>;

}  // namespace edge
