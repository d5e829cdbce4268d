#include "cleaning/filters/recent_tags.h"

#include <algorithm>
#include <bit>

#include "cleaning/power.h"
#include "core/random.h"

namespace edge::cleaning {
namespace {

/// By the bit's distance from the EPC's end.
constexpr auto kBitKeys = [] {
  std::array<std::uint64_t, Epc::kMostBits> keys{};
  for (std::size_t bit = 0; bit < keys.size(); ++bit) {
    keys[bit] = mixBits((bit + 1) * 0x9E3779B97F4A7C15);
  }
  return keys;
}();

/// For each hex digit from the EPC's end and each value of it, the XOR of its bits' keys.
constexpr auto kDigitKeys = [] {
  std::array<std::array<std::uint64_t, 16>, Epc::kMostBits / 4> keys{};
  for (std::size_t digit = 0; digit < keys.size(); ++digit) {
    for (unsigned value = 1; value < 16; ++value) {
      const auto lowest = static_cast<std::size_t>(std::countr_zero(value));
      keys[digit][value] = keys[digit][value & (value - 1)] ^ kBitKeys[4 * digit + lowest];
    }
  }
  return keys;
}();

struct Signed {
  std::uint64_t signature;
  std::size_t bit_count;
};

Signed signatureOf(const Epc& epc) {
  std::array<std::uint8_t, Epc::kMostBits / 8> room{};
  const auto bytes = epc.bytesInto(room);
  std::uint64_t signature = mixBits(~std::uint64_t{bytes.size()});
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const std::uint8_t byte = bytes[bytes.size() - 1 - at];
    signature ^= kDigitKeys[2 * at][byte % 16] ^ kDigitKeys[2 * at + 1][byte / 16];
  }
  return {signature, 8 * bytes.size()};
}

std::uint16_t readerBit(ReaderId reader) {
  return static_cast<std::uint16_t>(1U << (indexOf(reader) % 16));
}

}  // namespace

RecentTags::Entry& RecentTags::add(const Read& read) {
  // A flood of tags that are read once takes its own places, and not those of possible twins.
  const auto worth = [](const Entry& entry) {
    return entry.last_read + kBurstGap * static_cast<int>(entry.reads >= kReadsOfTwin);
  };
  const std::uint64_t key = read.epc.hash();
  auto& ways = sets_[key % kSets].ways;
  Entry& entry = ways[static_cast<std::size_t>(worth(ways[1]) < worth(ways[0]))];
  if (entry.signature != 0) {
    std::uint16_t& slot = by_signature_[entry.signature % kSignatureSlots];
    if (slot == numberOf(entry)) slot = 0;
  }
  entry = {.key = key};
  note(entry, read);
  return entry;
}

void RecentTags::note(Entry& entry, const Read& read) {
  if (read.time - entry.last_read > kBurstGap) {
    entry.reads = 0;
    entry.readers = 0;
  }
  entry.last_read = std::max(entry.last_read, read.time);
  entry.centi_dbm = centiDbmOf(read);
  entry.readers |= readerBit(read.reader);
  entry.reads =
      static_cast<std::uint8_t>(std::min(255, entry.reads + std::max<int>(1, read.count)));
  if (entry.reads < kReadsOfTwin) return;
  if (entry.signature == 0) entry.signature = signatureOf(read.epc).signature;
  by_signature_[entry.signature % kSignatureSlots] = numberOf(entry);
  last_twin_read_ = std::max(last_twin_read_, read.time);
}

std::optional<RecentTags::Twin> RecentTags::findTwin(const Read& read) const {
  const auto [signature, bit_count] = signatureOf(read.epc);
  std::optional<Twin> best;
  for (std::size_t bit = 0; bit < bit_count; ++bit) {
    const std::uint64_t flipped = signature ^ kBitKeys[bit];
    const std::size_t number = by_signature_[flipped % kSignatureSlots];
    if (number == 0) continue;
    const Entry& entry = sets_[(number - 1) / kWays].ways[(number - 1) % kWays];
    const bool is_twin = entry.signature == flipped && entry.reads >= kReadsOfTwin &&
                         (entry.readers & readerBit(read.reader)) != 0 &&
                         read.time - entry.last_read <= kBurstGap;
    if (is_twin && (!best || entry.reads > best->entry->reads)) best = Twin{&entry, bit};
  }
  return best;
}

std::uint16_t RecentTags::numberOf(const Entry& entry) const {
  const std::size_t set = entry.key % kSets;
  const auto way = static_cast<std::size_t>(&entry - sets_[set].ways.data());
  return static_cast<std::uint16_t>(1 + set * kWays + way);
}

}  // namespace edge::cleaning
