#include "cleaning/filters/ghosts.h"

#include <algorithm>

#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

/// Long enough for a tag in view to be read again, and shorter than a portal takes to decide.
constexpr Duration kGhostWait = 1s;
/// Ghosts are rare. So many suspects at once are a population of tags, and are let through.
constexpr std::size_t kMostWithheld = 64;
/// A real tag beside one that is read this often would hardly be read only once.
constexpr int kReadsOfStrongTwin = 6;
/// Tags of one batch differ in these last bits, so a match there is no coincidence.
constexpr std::size_t kBatchBits = 8;
/// A ghost is its twin's own reply, so only frequency hopping can make it weaker.
constexpr int kHoppingCentiDb = 600;

/// Adds to a big-endian number.
void addTo(std::span<std::uint8_t> bytes, int amount) {
  for (auto byte = bytes.rbegin(); byte != bytes.rend() && amount != 0; ++byte) {
    const int sum = *byte + amount;
    *byte = static_cast<std::uint8_t>(sum);
    amount = sum >> 8;
  }
}

}  // namespace

Ghosts::Ghosts(const SilenceTimers& clock, Owner& owner, Counters& counters)
    : clock_(clock), owner_(owner), dropped_(counters["cleaning.dropped.ghost"]) {
  withheld_.reserve(kMostWithheld);
}

bool Ghosts::admitNew(const Read& read, const AntennaRole& role) {
  // Among more tags than the cache holds, a withheld tag's second read looks like a first.
  const bool again = !withheld_.empty() && clear(read.epc);
  const bool suspect = !again && recent_.mayHaveTwin(read.time) && read.count <= 1 &&
                       withheld_.size() < kMostWithheld && !owner_.isKnown(read.epc) &&
                       looksLikeGhost(read, RecentTags::kReadsOfTwin);
  recent_.add(read).suspect = suspect;
  if (suspect) withheld_.push_back({read, role, clock_.now() + kGhostWait});
  return !suspect;
}

bool Ghosts::clear(const Epc& epc) {
  const auto found =
      std::ranges::find_if(withheld_, [&](const Withheld& any) { return any.read.epc == epc; });
  if (found == withheld_.end()) return false;
  const Withheld cleared = std::move(*found);
  withheld_.erase(found);
  owner_.onCleared(cleared.read, cleared.role);
  return true;
}

void Ghosts::onDeadline() {
  const Withheld oldest = std::move(withheld_.front());
  withheld_.erase(withheld_.begin());
  if (!owner_.isKnown(oldest.read.epc) && looksLikeGhost(oldest.read, kReadsOfStrongTwin)) {
    dropped_.add();
    return;
  }
  if (auto* entry = recent_.find(oldest.read.epc, oldest.read.time)) entry->suspect = false;
  owner_.onCleared(oldest.read, oldest.role);
}

void Ghosts::flush() {
  while (!withheld_.empty()) onDeadline();
}

bool Ghosts::looksLikeGhost(const Read& read, int least_twin_reads) {
  const auto twin = recent_.findTwin(read);
  if (!twin || twin->entry->reads < least_twin_reads) return false;
  const bool weaker = centiDbmOf(read) < twin->entry->centi_dbm - kHoppingCentiDb;
  return !(weaker && twin->bit < kBatchBits) && !isInRunOfSerials(read);
}

bool Ghosts::isInRunOfSerials(const Read& read) {
  return std::ranges::any_of(std::array{-1, 1, -2, 2}, [&](int offset) {
    std::array<std::uint8_t, Epc::kMostBits / 8> room{};
    const auto bytes = read.epc.bytesInto(room);
    addTo(bytes, offset);
    const Epc neighbour = Epc::fromBits(bytes, read.epc.bitCount());
    // The same bit flipped in consecutive serials gives consecutive ghosts.
    if (const auto* entry = recent_.find(neighbour, read.time)) return !entry->suspect;
    // A large stock does not fit in the cache.
    return owner_.isKnown(neighbour);
  });
}

}  // namespace edge::cleaning
