#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/observation.h"
#include "edge-agent/console/antennas.h"

namespace edge::console {

/// One read of a known tag.
struct Echo {
  static constexpr std::int16_t kNoStrength = std::numeric_limits<std::int16_t>::min();

  Time time;
  AntennaId antenna = AntennaId::kNone;
  std::int16_t centi_dbm = kNoStrength;
};

/// The latest raw reads, in a ring. Each points back at the one before it with the same hash, so
/// adding costs two stores, and one tag's reads are found without a search through all.
class ReadLog {
 public:
  /// `capacity` is a power of two. Memory is taken as reads come, 32 bytes for each.
  explicit ReadLog(std::uint32_t capacity) : capacity_(capacity) {}

  void add(const Read& read, AntennaId antenna);

  /// Adds the tag's reads from `since` on to `found`, latest first. For a tag that is read without
  /// end it gives up after some thousands.
  void find(const Epc& epc, Time since, std::vector<Echo>& found) const;

 private:
  struct Entry {
    Epc epc;
    Time time;
    /// How many entries back the previous one of its chain is; 0 for none.
    std::uint32_t back = 0;
    AntennaId antenna{};
    std::int16_t centi_dbm = 0;
  };

  std::size_t chainOf(const Epc& epc) const;
  std::size_t slotOf(std::uint64_t number) const {
    return static_cast<std::size_t>((number - 1) & (capacity_ - 1));
  }

  std::uint32_t capacity_;
  std::vector<Entry> entries_;
  /// The number of each chain's latest entry. Numbers count from 1.
  std::vector<std::uint64_t> chains_;
  std::uint64_t count_ = 0;
};

/// Keeps at most `most` of `echoes`, which are in order of time, and with them the outline: the
/// strongest of each antenna in each stretch of time.
void thin(std::vector<Echo>& echoes, std::size_t most);

}  // namespace edge::console
