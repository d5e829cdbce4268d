#include "store/batch_queue.h"

#include <iterator>

#include "store/commit.h"

namespace edge::store {
namespace {

/// Over half a second of the highest rate that the agent is built for.
constexpr std::size_t kMostQueuedBytes = std::size_t{8} << 20;
/// Snapshots are counted apart, as one can be far larger than the rest of the queue.
constexpr std::size_t kMostQueuedSnapshots = 2;
constexpr std::size_t kUrgentJournalBytes = std::size_t{1} << 20;

}  // namespace

void BatchQueue::Totals::add(const Batch& batch) {
  ++batches;
  bytes += footprint(batch);
  messages += batch.messages.size();
  if (batch.snapshot) ++snapshots;
  if (batch.correct) ++corrections;
}

bool BatchQueue::hasRoomFor(const Batch& batch) const {
  return totals_.bytes < kMostQueuedBytes &&
         (!batch.snapshot || totals_.snapshots < kMostQueuedSnapshots);
}

bool BatchQueue::isHalfEmpty() const { return totals_.bytes <= kMostQueuedBytes / 2; }

bool BatchQueue::isUrgent() const {
  return totals_.messages + totals_.snapshots + totals_.corrections > 0 ||
         totals_.bytes >= kUrgentJournalBytes;
}

void BatchQueue::push(Batch batch) {
  totals_.add(batch);
  waiting_.push_back(std::move(batch));
}

std::vector<Batch> BatchQueue::take(std::size_t most) {
  std::vector<Batch> batches;
  taken_ = {};
  for (; !waiting_.empty() && batches.size() < most; waiting_.pop_front()) {
    taken_.add(waiting_.front());
    batches.push_back(std::move(waiting_.front()));
  }
  return batches;
}

void BatchQueue::settle() {
  totals_.batches -= taken_.batches;
  totals_.bytes -= taken_.bytes;
  totals_.messages -= taken_.messages;
  totals_.snapshots -= taken_.snapshots;
  totals_.corrections -= taken_.corrections;
}

void BatchQueue::putBack(std::vector<Batch> batches) {
  waiting_.insert(waiting_.begin(), std::make_move_iterator(batches.begin()),
                  std::make_move_iterator(batches.end()));
}

}  // namespace edge::store
