#pragma once

#include <cstddef>

#include "rules/state/chain.h"

namespace edge::rules {

/// Hands out blocks of one size from larger allocations, so that the nodes of one structure lie
/// together: fetching them from memory is most of what a rule costs. Slabs start small and end as
/// huge pages, and one that empties is given back. Every block is returned before this goes.
class Slabs {
 public:
  /// What each block costs besides its size.
  static constexpr std::size_t kOverhead = 8;

  Slabs() = default;
  Slabs(const Slabs&) = delete;
  Slabs& operator=(const Slabs&) = delete;
  ~Slabs();

  /// `size` is a multiple of eight, and the same each time.
  void* take(std::size_t size) {
    if (open_.empty()) addSlab(size);
    Slab& slab = *open_.front();
    Header* header = slab.first_free;
    slab.first_free = header->next_free;
    if (slab.first_free == nullptr) open_.remove(slab);
    ++slab.taken;
    header->slab = &slab;
    return header + 1;
  }

  void giveBack(void* block) {
    Header* header = static_cast<Header*>(block) - 1;
    Slab& slab = *header->slab;
    if (slab.first_free == nullptr) open_.pushBack(slab);
    header->next_free = slab.first_free;
    slab.first_free = header;
    if (--slab.taken == 0) onEmptied(slab);
  }

 private:
  struct Slab;
  union alignas(kOverhead) Header {
    Slab* slab;
    Header* next_free;
  };
  struct alignas(kOverhead) Slab {
    Link<Slab> link;
    Header* first_free = nullptr;
    std::size_t taken = 0;
    std::size_t blocks = 0;
    std::size_t bytes = 0;
  };

  void addSlab(std::size_t size);
  void onEmptied(Slab& slab);
  void freeSlab(Slab& slab);

  /// Those with a free block.
  Chain<Slab, &Slab::link> open_;
  std::size_t blocks_ = 0;
};

}  // namespace edge::rules
