#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "store/batch.h"

namespace edge::store {

/// The batches that await the disk. Those taken for a commit still count until they are settled.
class BatchQueue {
 public:
  /// False if `batch` has to wait, or be dropped.
  bool hasRoomFor(const Batch& batch) const;
  bool isHalfEmpty() const;
  bool isEmpty() const { return totals_.batches == 0; }
  bool holdsSnapshot() const { return totals_.snapshots > 0; }
  /// False while there is only a little journal, which may wait for company.
  bool isUrgent() const;
  std::size_t messages() const { return totals_.messages; }
  std::size_t waiting() const { return waiting_.size(); }

  void push(Batch batch);

  /// The oldest, up to `most`. Follow it with settle() or putBack().
  std::vector<Batch> take(std::size_t most);
  void settle();
  void putBack(std::vector<Batch> batches);

 private:
  struct Totals {
    void add(const Batch& batch);

    std::size_t batches = 0;
    std::size_t bytes = 0;
    std::size_t messages = 0;
    std::size_t snapshots = 0;
    std::size_t corrections = 0;
  };

  std::deque<Batch> waiting_;
  Totals totals_;
  Totals taken_;
};

}  // namespace edge::store
