#include "edge-agent/console/read_log.h"

#include <algorithm>
#include <map>
#include <utility>

namespace edge::console {
namespace {

constexpr std::size_t kChains = 8192;
constexpr int kMostSteps = 4096;

}  // namespace

std::size_t ReadLog::chainOf(const Epc& epc) const {
  return static_cast<std::size_t>(epc.hash() & (chains_.size() - 1));
}

void ReadLog::add(const Read& read, AntennaId antenna) {
  if (entries_.size() < capacity_) [[unlikely]] {
    // The system gives a page of the reservation only once it is written to.
    entries_.reserve(capacity_);
    entries_.emplace_back();
    chains_.resize(kChains);
  }
  const std::uint64_t number = ++count_;
  const std::uint64_t previous = std::exchange(chains_[chainOf(read.epc)], number);
  const bool linked = previous != 0 && number - previous < capacity_;
  entries_[slotOf(number)] = {read.epc, read.time,
                              linked ? static_cast<std::uint32_t>(number - previous) : 0, antenna,
                              read.centi_dbm.value_or(Echo::kNoStrength)};
}

void ReadLog::find(const Epc& epc, Time since, std::vector<Echo>& found) const {
  if (count_ == 0) return;
  std::uint64_t number = chains_[chainOf(epc)];
  for (int step = 0; step < kMostSteps && number != 0 && count_ - number < capacity_; ++step) {
    const Entry& entry = entries_[slotOf(number)];
    if (entry.time >= since) {
      if (entry.epc == epc) found.push_back({entry.time, entry.antenna, entry.centi_dbm});
    } else if (entry.epc == epc) {
      // Another tag's old read proves nothing: it may be a stalled reader's backlog.
      return;
    }
    if (entry.back == 0) return;
    number -= entry.back;
  }
}

void thin(std::vector<Echo>& echoes, std::size_t most) {
  if (echoes.size() <= most) return;
  const Time start = echoes.front().time;
  const Duration length = echoes.back().time - start;
  for (Duration stretch = length / static_cast<std::int64_t>(most) + 1us;; stretch *= 2) {
    std::map<AntennaId, std::size_t> latest;
    std::size_t kept = 0;
    for (const Echo echo : echoes) {
      const auto [at, first] = latest.try_emplace(echo.antenna, kept);
      Echo& rival = echoes[at->second];
      if (first || (rival.time - start) / stretch != (echo.time - start) / stretch) {
        at->second = kept;
        echoes[kept++] = echo;
      } else if (echo.centi_dbm > rival.centi_dbm) {
        rival = echo;
      }
    }
    echoes.resize(kept);
    if (kept <= most || stretch > length) break;
  }
  std::ranges::sort(echoes, {}, &Echo::time);
  echoes.resize(std::min(echoes.size(), most));
}

}  // namespace edge::console
