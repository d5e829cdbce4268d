#include "rules/state/slabs.h"

#include <algorithm>
#include <new>

#include "core/huge_pages.h"

namespace edge::rules {
namespace {

#ifdef __SANITIZE_ADDRESS__
/// A block of its own for each node, or the sanitizer could not tell that one was freed.
constexpr std::size_t kLargestSmallSlab = 0;
#else
constexpr std::size_t kLargestSmallSlab = 16'384;
#endif

}  // namespace

Slabs::~Slabs() {
  while (!open_.empty()) freeSlab(*open_.front());
}

void Slabs::addSlab(std::size_t size) {
  const std::size_t stride = sizeof(Header) + size;
  const bool is_huge = kLargestSmallSlab > 0 && blocks_ * stride >= kHugePage / 2;
  const std::size_t blocks =
      is_huge ? (kHugePage - sizeof(Slab)) / stride
              : std::clamp<std::size_t>(kLargestSmallSlab / stride, 1, blocks_ + 2);
  const std::size_t total = is_huge ? kHugePage : sizeof(Slab) + blocks * stride;
  char* bytes = static_cast<char*>(allocateHuge(total));
  Slab& slab = *new (bytes) Slab{.blocks = blocks, .bytes = total};
  for (std::size_t block = blocks; block-- > 0;) {
    slab.first_free =
        new (bytes + sizeof(Slab) + block * stride) Header{.next_free = slab.first_free};
  }
  blocks_ += blocks;
  open_.pushBack(slab);
}

void Slabs::onEmptied(Slab& slab) {
  // The last one stays, so that one node coming and going does not allocate each time.
  const bool is_too_large = slab.bytes == kHugePage && blocks_ - slab.blocks < slab.blocks / 4;
  if (open_.front() != open_.back() || is_too_large || kLargestSmallSlab == 0) freeSlab(slab);
}

void Slabs::freeSlab(Slab& slab) {
  open_.remove(slab);
  blocks_ -= slab.blocks;
  freeHuge(&slab, slab.bytes);
}

}  // namespace edge::rules
