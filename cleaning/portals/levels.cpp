#include "cleaning/portals/levels.h"

#include <algorithm>
#include <vector>

#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

constexpr std::uint32_t kReadsRemembered = 1U << 16U;
/// One read in this many lies below the edge.
constexpr std::uint32_t kBelowEdge = 50;
/// From the edge of a field to right before the antenna, in dB. Reads that span less than this may
/// not have shown the edge yet.
constexpr float kFieldDepth = 35;
/// The reply falls with the fourth power of distance, so this is half as far away as the edge.
constexpr float kNearAboveEdge = 12;
/// And this is three times as far away as the usual pass.
constexpr float kNearBelowUsual = 19;
/// A pass, or a sample, counts for this much less with each one after it.
constexpr float kPassFading = 0.997F;
constexpr float kSampleFading = 0.9995F;
/// Reads that follow each other are far from independent, so they count as between this many tries.
constexpr float kFewestTries = 3;
constexpr float kMostTries = 6;

}  // namespace

void Levels::Quantile::add(float value) {
  latest_.push_back(value);
  if (latest_.size() > remembered_) latest_.pop_front();
  value_.reset();
}

std::optional<float> Levels::Quantile::value() const {
  if (!value_ && !latest_.empty()) {
    std::vector<float> sorted(latest_.begin(), latest_.end());
    const auto at =
        sorted.begin() + static_cast<std::ptrdiff_t>(share_ * static_cast<double>(sorted.size()));
    std::ranges::nth_element(sorted, at);
    value_ = *at;
  }
  return value_;
}

void Levels::noteRead(Side side, std::int16_t centi_dbm) {
  outside_excess_ += side == Side::kOutside ? 1 : -1;
  ++reads_[std::clamp<int>((centi_dbm - 100 * kWeakestDbm + 50) / 100, 0, 255)];
  if (++read_count_ < kReadsRemembered) return;
  outside_excess_ /= 2;
  read_count_ = 0;
  for (std::uint32_t& count : reads_) read_count_ += count /= 2;
}

void Levels::refresh() {
  if (read_count_ == 0) return;
  int low = 0;
  for (std::uint32_t below = reads_[0]; below <= read_count_ / kBelowEdge;) below += reads_[++low];
  int high = 255;
  while (reads_[high] == 0) --high;
  const auto strongest = static_cast<float>(high + kWeakestDbm);
  edge_ = std::min(static_cast<float>(low + kWeakestDbm),
                   std::max(strongest - kFieldDepth, kUsualEdge));
  if (has_sides_) edge_ = std::min(edge_, strongest - kNearAboveEdge - 2);
}

void Levels::Coverage::add(AntennaSet heard_by, float fading) {
  count_ = count_ * fading + 1;
  for (std::size_t at = 0; at < heard_.size(); ++at) {
    heard_[at] = heard_[at] * fading + ((heard_by & Layout::bitOf(at)) != 0 ? 1.0F : 0.0F);
  }
}

void Levels::notePass(std::span<const Sample> samples) {
  const float peak = peakOf(samples);
  passes_.add(peak);
  // A stray that was taken for a pass is in the weaker half, and so does not make way for more.
  if (peak < usualPeak()) return;
  of_passes_.add(antennasOf(samples), kPassFading);
  for (const Sample& sample : samples) of_samples_.add(sample.antennas, kSampleFading);
}

void Levels::noteLoad(bool with_hump) {
  constexpr int kMostExcess = 8;
  hump_excess_ = std::clamp(hump_excess_ + (with_hump ? 1 : -1), -kMostExcess, kMostExcess);
}

float Levels::near() const {
  return std::max(nearWithProof(), usualPeak().value_or(kUnheard) - kNearBelowUsual);
}

float Levels::nearWithProof() const { return edge_ + kNearAboveEdge; }

double Levels::surpriseOfMissing(AntennaSet antennas, int reads) const {
  constexpr double kNepersPerDecibel = 0.2303;
  // What hides a tag from one antenna often hides it from others, so only the rarest miss counts.
  float most = 0;
  for (std::size_t at = 0; at < 32; ++at) {
    if ((antennas & Layout::bitOf(at)) == 0 || of_passes_.missedBy(at) == 1) continue;
    const auto tries = std::clamp(static_cast<float>(reads), kFewestTries, kMostTries);
    most = std::max(most, std::min(-decibelsOf(of_passes_.missedBy(at)),
                                   -decibelsOf(of_samples_.missedBy(at)) * tries));
  }
  return kNepersPerDecibel * most;
}

}  // namespace edge::cleaning
