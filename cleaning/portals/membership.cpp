#include "cleaning/portals/membership.h"

#include <algorithm>

#include "cleaning/power.h"

namespace edge::cleaning {

namespace {

/// A pallet is long enough for its first and last tags to be this far outside its time.
constexpr Duration kSlack = 300ms;
/// How long before a group its tags' reads at other portals count.
constexpr Duration kLately = 6s;

/// And how long before it they must have kept its company.
constexpr Duration kCompanyKept = 15s;

int readsOf(std::span<const Sample> samples) {
  int reads = 0;
  for (const Sample& sample : samples) reads += sample.reads;
  return reads;
}

/// What frequency hopping alone does to a peak.
constexpr float kHopping = 3.5;
constexpr double kPoorAgreement = 0.33;
constexpr double kStayedBehind = -6;

double capped(float db) { return std::clamp(db, -15.0F, 20.0F); }
double doublings(int reads) { return decibelsOf(1 + reads) / 3; }

// The weights below are log odds for each unit of a sign. They are rounded from a logistic
// regression on simulated sites, and decide only the few tags that their own reads leave in doubt.

double oddsWithSides(const Signs& signs, bool leads) {
  return (leads ? 0 : -7) + 0.7 * capped(signs.handover) + 0.75 * capped(signs.fade) +
         0.9 * capped(signs.quiet_side) + 3 * signs.agreement +
         0.2 * std::clamp(signs.above_others, -10.0F, 10.0F) -
         0.1 * std::min(signs.nearness, 0.0F) - 3.9 * doublings(signs.lone_reads) -
         0.6 * signs.missed;
}

double oddsWithoutSides(const Signs& signs, bool leads) {
  // A single read at the right moment agrees perfectly, and should gain nothing by it.
  constexpr double kUsualAgreement = 0.55;
  // Any weak tag may be missed by an antenna or two.
  constexpr double kUsualMiss = 2.5;
  return (leads ? -5 : -6) + 0.3 * capped(signs.contrast) + 0.3 * capped(signs.nearness) +
         12 * std::min(signs.agreement, kUsualAgreement) - doublings(signs.lone_reads) -
         3 * std::max(signs.missed - kUsualMiss, 0.0);
}

}  // namespace

Membership::Membership(const Group& group, Direction direction, const Levels& levels,
                       AntennaSet listening, VisitsOf visits_of)
    : group_(group),
      direction_(direction),
      levels_(levels),
      listening_(listening),
      visits_of_(std::move(visits_of)),
      profile_(group) {
  std::vector<std::vector<std::span<const Sample>>> traces;
  for (const Mover* leader : group.leaders) {
    const std::vector<const Visit*> visits = visits_of_(leader->visit->epc);
    traces.resize(visits.size());
    for (std::size_t at = 0; at < visits.size(); ++at) {
      if (visits[at] != nullptr) traces[at].push_back(visits[at]->trace().samples());
    }
  }
  for (const auto& at_portal : traces) companies_.emplace_back(at_portal);
}

void Membership::compareWithCompany(const Visit& visit, float peak, Signs& signs) const {
  const std::vector<const Visit*> visits = visits_of_(visit.epc);
  float by_others = levels_.edge();
  for (std::size_t at = 0; at < visits.size(); ++at) {
    if (visits[at] == nullptr) continue;
    const Trace& trace = visits[at]->trace();
    signs.lone_reads +=
        companies_[at].loneReadsAmong(trace.between(group_.start - kCompanyKept, kNever));
    if (visits[at] == &visit) continue;
    by_others = std::max(by_others, peakOf(trace.between(group_.start - kLately, kNever)));
  }
  signs.above_others = peak - by_others;
}

Signs Membership::signsOf(const Visit& visit) const {
  const Time start = group_.start - group_.fringe();
  const Time end = group_.end + group_.fringe();
  const auto before = visit.historyBefore(start);
  const auto during = visit.trace().between(start, end);
  const auto after = visit.trace().between(end, kNever);
  const auto core = visit.trace().between(group_.start - kSlack, group_.end + kSlack);
  const float peak = heard(peakOf(during));

  Signs signs;
  signs.nearness = peak - levels_.near();
  signs.fade = peak - heard(peakOf(after));
  signs.contrast = std::min(signs.fade, peak - heard(peakOf(before)));
  signs.agreement = profile_.agreementOf(
      visit.trace().between(before.empty() ? start : before.front().time, kNever));
  signs.missed = levels_.surpriseOfMissing(listening_ & ~antennasOf(during), readsOf(during));
  compareWithCompany(visit, heard(peakOf(core)), signs);
  if (direction_ == Direction::kNone) return signs;

  const Side to = direction_ == Direction::kOut ? Side::kOutside : Side::kInside;
  const Side from = direction_ == Direction::kOut ? Side::kInside : Side::kOutside;
  signs.handover = std::min(heard(peakOf(during, to)) - heard(peakOf(before, to)),
                            heard(peakOf(during, from)) - heard(peakOf(after, from)));
  signs.quiet_side = heard(peakOf(core, levels_.quietSide())) - levels_.edge();
  return signs;
}

double Membership::oddsOf(const Signs& signs, bool leads) const {
  // However well it is heard, a strong tag that is heard as well afterwards has stayed behind.
  if (signs.nearness > 0 && signs.fade < kHopping && signs.agreement < kPoorAgreement) {
    return kStayedBehind;
  }
  return direction_ == Direction::kNone ? oddsWithoutSides(signs, leads)
                                        : oddsWithSides(signs, leads);
}

double chanceOf(double odds) {
  constexpr double kCentiDecibelsPerNeper = 434.3;
  const double ratio =
      powerOf(static_cast<std::int16_t>(kCentiDecibelsPerNeper * std::clamp(odds, -20.0, 20.0)));
  return ratio / (1 + ratio);
}

}  // namespace edge::cleaning
