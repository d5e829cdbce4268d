#include "edge-agent/commission/hearing.h"

#include <fmt/format.h>

#include <algorithm>

#include "cleaning/power.h"

namespace edge::commission {
namespace {

/// More than fading gives a tag that has not moved.
constexpr Decibels kBroughtCloser = 10;
constexpr std::size_t kAntennasShown = 4;

Decibels loudestIn(const Hearing& hearing) {
  return std::ranges::max_element(hearing, {}, &Hearing::value_type::second)->second;
}

}  // namespace

Decibels strengthOf(const Read& read) { return cleaning::centiDbmOf(read) / 100.0; }

bool haveRssi(std::span<const Read> reads) {
  return std::ranges::all_of(reads, [](const Read& read) { return read.centi_dbm.has_value(); });
}

Hearing medianHearing(std::span<const Read> reads) {
  std::map<Port, std::vector<Decibels>> all;
  for (const Read& read : reads) all[{read.reader, read.antenna}].push_back(strengthOf(read));
  Hearing hearing;
  for (auto& [antenna, strengths] : all) {
    std::ranges::sort(strengths);
    hearing[antenna] = strengths[strengths.size() / 2];
  }
  return hearing;
}

void notePeak(Hearing& hearing, Port antenna, Decibels strength) {
  Decibels& peak = hearing.try_emplace(antenna, strength).first->second;
  peak = std::max(peak, strength);
}

Hearing peakHearing(std::span<const Read> reads) {
  Hearing hearing;
  for (const Read& read : reads) notePeak(hearing, {read.reader, read.antenna}, strengthOf(read));
  return hearing;
}

std::optional<Decibels> bestAt(const Plan& plan, const Hearing& hearing, PlaceId place) {
  std::optional<Decibels> best;
  for (const auto& [antenna, strength] : hearing) {
    if (plan.serves(antenna, place)) best = std::max(best.value_or(strength), strength);
  }
  return best;
}

std::string describeHearing(const Plan& plan, std::span<const Read> reads, const Hearing& hearing) {
  if (hearing.empty()) return "no antenna heard the tag";
  std::vector<std::pair<Port, Decibels>> ranked(hearing.begin(), hearing.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<Port, Decibels>::second);
  ranked.resize(std::min(ranked.size(), kAntennasShown));
  const bool with_rssi = haveRssi(reads);
  std::vector<std::string> parts;
  parts.reserve(ranked.size());
  for (const auto& [antenna, strength] : ranked) {
    parts.push_back(plan.nameOf(antenna) + (with_rssi ? fmt::format(" {:.0f} dBm", strength) : ""));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

Epc newcomerOf(const Census& before, const Census& now) {
  std::optional<std::pair<Decibels, Epc>> best;
  for (const auto& [epc, hearing] : now) {
    const std::pair candidate(loudestIn(hearing), epc);
    const auto known = before.find(epc);
    if (known != before.end() && candidate.first < loudestIn(known->second) + kBroughtCloser) {
      continue;
    }
    if (!best || *best < candidate) best = candidate;
  }
  return best ? best->second : Epc();
}

}  // namespace edge::commission
