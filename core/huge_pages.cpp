#include "core/huge_pages.h"

#include <sys/mman.h>

#include <new>

namespace edge {

void* allocateHuge(std::size_t bytes) {
  if (bytes < kHugePage) return ::operator new(bytes);
  const std::size_t whole_pages = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  void* memory = ::operator new(whole_pages, std::align_val_t{kHugePage});
  // Only advice: without it the memory works as well, if more slowly.
  madvise(memory, whole_pages, MADV_HUGEPAGE);
  return memory;
}

void freeHuge(void* memory, std::size_t bytes) {
  if (bytes < kHugePage) {
    ::operator delete(memory);
  } else {
    ::operator delete(memory, std::align_val_t{kHugePage});
  }
}

}  // namespace edge
