#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/observation.h"

namespace edge::cleaning {

/// A cache of the tags that were heard lately. It has a fixed size, and can find a tag that is one
/// bit from another without a search: a tag's signature is the XOR of a random key for each bit
/// that is set, so flipping a bit changes the signature by just that bit's key.
class RecentTags {
 public:
  /// Reads of one tag no further apart than this are one burst.
  static constexpr Duration kBurstGap = 3s;
  /// A tag with this many reads in its burst can be found as a twin.
  static constexpr std::uint8_t kReadsOfTwin = 3;

  struct Entry {
    /// The EPC's hash.
    std::uint64_t key = 0;
    /// Zero until the tag has kReadsOfTwin.
    std::uint64_t signature = 0;
    Time last_read = kLongAgo;
    std::int16_t centi_dbm = 0;
    /// A bit for each reader of this burst. Past 16, readers share bits.
    std::uint16_t readers = 0;
    /// In this burst. It stops at 255.
    std::uint8_t reads = 0;
    /// For the owner to use: its only read is withheld, or was dropped.
    bool suspect = false;
  };

  struct Twin {
    const Entry* entry = nullptr;
    /// The bit that differs, counted from the EPC's end.
    std::size_t bit = 0;
  };

  /// Null unless it was heard in the few minutes before `time`.
  Entry* find(const Epc& epc, Time time) {
    const std::uint64_t key = epc.hash();
    for (Entry& entry : sets_[key % kSets].ways) {
      if (entry.key == key && time - entry.last_read < kMemory) return &entry;
    }
    return nullptr;
  }
  void prefetch(const Epc& epc) const { __builtin_prefetch(&sets_[epc.hash() % kSets]); }
  /// Makes room for a tag that find() does not know.
  Entry& add(const Read& read);
  void note(Entry& entry, const Read& read);

  /// False when findTwin() cannot succeed, which is much quicker to tell.
  bool mayHaveTwin(Time time) const { return time - last_twin_read_ <= kBurstGap; }
  /// The most read tag, one bit from this read's, that the same reader is reading.
  std::optional<Twin> findTwin(const Read& read) const;

 private:
  /// Room for all that a gateway's readers can hear in a burst gap, and within a CPU's cache.
  static constexpr std::size_t kSets = 4096;
  static constexpr std::size_t kWays = 2;
  static constexpr std::size_t kSignatureSlots = 32768;
  static constexpr Duration kMemory = 5min;

  struct alignas(64) Set {
    std::array<Entry, kWays> ways;
  };

  /// From 1, so that 0 is an empty slot.
  std::uint16_t numberOf(const Entry& entry) const;

  std::vector<Set> sets_ = std::vector<Set>(kSets);
  /// The numbers of entries.
  std::vector<std::uint16_t> by_signature_ = std::vector<std::uint16_t>(kSignatureSlots);
  Time last_twin_read_ = kLongAgo;
};

}  // namespace edge::cleaning
