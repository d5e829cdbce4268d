#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "core/epc/epc.h"
#include "core/huge_pages.h"

namespace edge::cleaning {

/// A row's number in a TagTable.
using Slot = std::uint32_t;
inline constexpr Slot kNoSlot = 0xFFFFFFFF;

/// Rows by EPC. A Row has an `epc`, which is empty while its slot is free, and `seenOnce()`.
///
/// It is not a library's hash map because rows must never move (timers name them, and growing must
/// not hold two copies of a million of them), and because look-ups are prefetched.
template <typename Row>
class TagTable {
 public:
  TagTable() = default;
  TagTable(const TagTable&) = delete;
  TagTable& operator=(const TagTable&) = delete;

  std::uint32_t size() const { return size_; }
  /// Every slot ever used is below this.
  Slot slotCount() const { return slot_count_; }

  Row& operator[](Slot slot) { return chunks_[slot / kChunk][slot % kChunk]; }
  const Row& operator[](Slot slot) const { return chunks_[slot / kChunk][slot % kChunk]; }

  Slot find(const Epc& epc) const {
    const std::uint32_t hash = hashOf(epc);
    for (std::uint32_t at = hash & mask_;; at = (at + 1) & mask_) {
      const Entry entry = index_[at];
      if (entry.slot == kNoSlot) return kNoSlot;
      if (entry.hash == hash && (*this)[entry.slot].epc == epc) return entry.slot;
    }
  }

  /// Adds an EPC that is not there. The rest of its row is as the last user of the slot left it.
  Slot add(const Epc& epc) {
    if ((size_ + 1) * 2 > index_.size()) grow();
    const Slot slot = takeSlot();
    (*this)[slot].epc = epc;
    const Entry entry{hashOf(epc), slot};
    place(entry);
    ++size_;
    if (oldestSeenOnce() != kNoSlot && newcomers_.size() > slot_count_) newcomers_.pop_front();
    newcomers_.push_back(entry);
    return slot;
  }

  void remove(Slot slot) {
    std::uint32_t hole = hashOf((*this)[slot].epc) & mask_;
    while (index_[hole].slot != slot) hole = (hole + 1) & mask_;
    // Later entries of the run move back, so that no look-up meets a gap before its entry.
    for (auto at = (hole + 1) & mask_; index_[at].slot != kNoSlot; at = (at + 1) & mask_) {
      if (((at - index_[at].hash) & mask_) < ((at - hole) & mask_)) continue;
      index_[hole] = index_[at];
      hole = at;
    }
    index_[hole] = {};
    (*this)[slot].epc = {};
    free_.push_back(slot);
    --size_;
  }

  /// The row that gives way first to a flood of new tags, or kNoSlot.
  Slot oldestSeenOnce() {
    for (; !newcomers_.empty(); newcomers_.pop_front()) {
      const auto [hash, slot] = newcomers_.front();
      const Row& row = (*this)[slot];
      // By now the slot may belong to a later tag, whose turn has not come.
      if (!row.epc.empty() && row.seenOnce() && hashOf(row.epc) == hash) return slot;
    }
    return kNoSlot;
  }

  /// Removes the row that oldestSeenOnce() has just given.
  void removeOldestSeenOnce() {
    remove(newcomers_.front().slot);
    newcomers_.pop_front();
  }

  /// A look-up misses the cache twice. Call the first of these well ahead, and then the second.
  /// Unless they are inlined, GCC finds that they have no effect and drops the calls.
  [[gnu::always_inline]] void prefetchEntry(const Epc& epc) const {
    __builtin_prefetch(&index_[hashOf(epc) & mask_]);
  }
  [[gnu::always_inline]] void prefetchRow(const Epc& epc) const {
    const std::uint32_t hash = hashOf(epc);
    std::uint32_t at = hash & mask_;
    while (index_[at].slot != kNoSlot && index_[at].hash != hash) at = (at + 1) & mask_;
    if (index_[at].slot != kNoSlot) prefetchRow(index_[at].slot);
  }
  [[gnu::always_inline]] void prefetchRow(Slot slot) const {
    const auto* bytes = reinterpret_cast<const char*>(&(*this)[slot]);
    __builtin_prefetch(bytes);
    __builtin_prefetch(bytes + sizeof(Row) / 2);
    __builtin_prefetch(bytes + sizeof(Row) - 1);
  }

 private:
  static constexpr Slot kChunk = 256;

  struct Entry {
    std::uint32_t hash = 0;
    Slot slot = kNoSlot;
  };

  static std::uint32_t hashOf(const Epc& epc) { return static_cast<std::uint32_t>(epc.hash()); }

  Slot takeSlot() {
    if (free_.empty()) {
      if (slot_count_ == chunks_.size() * kChunk) addBlock();
      return slot_count_++;
    }
    const Slot slot = free_.back();
    free_.pop_back();
    return slot;
  }

  /// A small table grows by a chunk, and a large one by two huge pages.
  void addBlock() {
    const std::size_t huge = std::max<std::size_t>(2 * kHugePage / (kChunk * sizeof(Row)), 1);
    const std::size_t chunks = chunks_.size() < huge ? 1 : huge;
    Row* rows = blocks_.emplace_back(chunks * kChunk).data();
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) chunks_.push_back(rows + chunk * kChunk);
  }

  void place(Entry entry) {
    std::uint32_t at = entry.hash & mask_;
    while (index_[at].slot != kNoSlot) at = (at + 1) & mask_;
    index_[at] = entry;
  }

  void grow() {
    const HugeVector<Entry> old = std::exchange(index_, HugeVector<Entry>(index_.size() * 2));
    mask_ = mask_ * 2 + 1;
    for (const Entry entry : old) {
      if (entry.slot != kNoSlot) place(entry);
    }
  }

  /// Open addressing, at most half full.
  HugeVector<Entry> index_ = HugeVector<Entry>(16);
  std::uint32_t mask_ = 15;
  std::vector<HugeVector<Row>> blocks_;
  /// Each is kChunk rows of a block.
  std::vector<Row*> chunks_;
  std::deque<Slot> free_;
  /// Rows in the order they were added. Those since read again leave when they reach the front.
  std::deque<Entry> newcomers_;
  std::uint32_t size_ = 0;
  Slot slot_count_ = 0;
};

}  // namespace edge::cleaning
