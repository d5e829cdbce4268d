#include "core/cell.h"

namespace edge {

void Cell::release(const Block* block) {
  if (block->owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete block;
}

}  // namespace edge
