#include "cleaning/zones/timeout.h"

namespace edge::cleaning {
namespace {

/// In Gen2 session 1, a tag that has been read may keep quiet for five seconds.
constexpr double kShortestTimeout = 5;
/// A tag's rhythm is unknown until it has been watched for this long.
constexpr double kNewTagTimeout = 10;
/// Gaps come in runs, and the next long one may well be longer.
constexpr double kLongestGapFactor = 3;
/// Waiting longer for a tag that is usually read well saves few false departures.
constexpr double kLongestOutage = 27;
/// A tag that is always read seldom, as in a large stock, may miss this many turns.
constexpr double kUsualGapFactor = 3;
constexpr double kLongestTimeout = 600;

/// An outage moves the zone's allowance this far towards twice its length.
constexpr double kOutageWeight = 0.25;
/// The allowance halves after so many seconds with no outage, summed over tags.
constexpr double kCalmToHalve = 3600;

}  // namespace

Duration Patience::timeoutFor(const Rhythm& rhythm) const {
  const double least = rhythm.watched() < kNewTagTimeout ? kNewTagTimeout : kShortestTimeout;
  const double for_outages = std::max(kLongestGapFactor * rhythm.longest(), outage());
  const double for_rhythm = std::min(kUsualGapFactor * rhythm.usual(), kLongestTimeout);
  return fromSeconds(std::max({least, std::min(for_outages, kLongestOutage), for_rhythm}));
}

void Patience::addOutage(float gap, const Rhythm& rhythm) {
  const bool foreseen = gap <= kLongestGapFactor * rhythm.longest();
  if (foreseen || rhythm.watched() == 0) return;
  const double wanted = std::min(2.0 * gap, 2 * kLongestOutage);
  const double known = outage();
  if (wanted <= known) return;
  outage_ = known + kOutageWeight * (wanted - known);
  calm_ = 0;
}

double Patience::outage() const { return outage_ * kCalmToHalve / (kCalmToHalve + calm_); }

}  // namespace edge::cleaning
