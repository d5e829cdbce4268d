#include "rules/state/slabs.h"

#include <algorithm>
#include <new>

namespace edge::rules {
namespace {

#ifdef __SANITIZE_ADDRESS__
/// A block of its own for each node, or the sanitizer could not tell that one was freed.
constexpr std::size_t kLargestSlab = 0;
#else
constexpr std::size_t kLargestSlab = 16'384;
#endif

}  // namespace

Slabs::~Slabs() {
  while (!open_.empty()) freeSlab(*open_.front());
}

void Slabs::addSlab(std::size_t size) {
  const std::size_t stride = sizeof(Header) + size;
  const std::size_t blocks = std::max<std::size_t>(1, std::min(blocks_ + 2, kLargestSlab / stride));
  char* bytes = static_cast<char*>(::operator new(sizeof(Slab) + blocks * stride));
  Slab& slab = *new (bytes) Slab{.blocks = blocks};
  for (std::size_t block = blocks; block-- > 0;) {
    slab.first_free =
        new (bytes + sizeof(Slab) + block * stride) Header{.next_free = slab.first_free};
  }
  blocks_ += blocks;
  open_.pushBack(slab);
}

void Slabs::onEmptied(Slab& slab) {
  // The last one stays, so that one node coming and going does not allocate each time.
  if (open_.front() != open_.back() || kLargestSlab == 0) freeSlab(slab);
}

void Slabs::freeSlab(Slab& slab) {
  open_.remove(slab);
  blocks_ -= slab.blocks;
  ::operator delete(&slab);
}

}  // namespace edge::rules
