#include "cleaning/zones/timeout.h"

namespace edge::cleaning {
namespace {

/// A tag's rhythm is unknown until it has been watched for this long.
constexpr double kNewTagTime = 10;
constexpr double kNewTagTimeout = 15;
/// Gaps come in runs, and the next long one may well be longer.
constexpr double kGapFactor = 3;
/// Outages have so long a tail that waiting longer than this saves few false departures.
constexpr double kLongestOutage = 28;
/// A tag with an even chance in each round misses this many in a row once in 256 times.
constexpr double kMostRoundsMissed = 8;
constexpr double kLongestTimeout = 600;

/// Outages an hour for each well-read tag: still goods have under the first, and tags among
/// people over the second.
constexpr double kCalmRate = 3;
constexpr double kTroubledRate = 8;
/// Seconds of calm that a zone is credited with at the start.
constexpr double kAssumedCalm = 200;
constexpr Duration kOutageHalfLife = 10min;

}  // namespace

Duration Patience::timeoutFor(const Rhythm& rhythm) const {
  const double least = std::max({rhythm.watched() < kNewTagTime ? kNewTagTimeout : kLongestRest,
                                 kGapFactor * rhythm.usual(), kGapFactor * round_});
  const double most = std::max(kLongestOutage, kMostRoundsMissed * round_);
  const double hidden = kLongestOutage * (rhythm.longest() > kLongestRest ? 1 : proneness());
  const double wanted = std::max(kGapFactor * rhythm.longest(), hidden);
  return fromSeconds(std::min(std::max(least, std::min(wanted, most)), kLongestTimeout));
}

void Patience::addRareGap(Time time, float gap, const Rhythm& rhythm) {
  if (time >= next_fading_) {
    well_read_ /= 2;
    outages_ /= 2;
    next_fading_ = time + kOutageHalfLife;
  }
  if (gap > kLongestRest && gap > kGapFactor * rhythm.longest()) ++outages_;
}

double Patience::proneness() const {
  // One outage may be that tag's own fault.
  if (outages_ <= 1) return 0;
  const double rate = (outages_ - 1) * 3600 / (well_read_ + kAssumedCalm);
  return std::clamp((rate - kCalmRate) / (kTroubledRate - kCalmRate), 0.0, 1.0);
}

}  // namespace edge::cleaning
