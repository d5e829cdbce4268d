#include <fmt/core.h>

#include <algorithm>

#include "cleaning/portals/levels.h"
#include "cleaning/power.h"
#include "edge-agent/commission/diagnosis.h"
#include "edge-agent/commission/hearing.h"
#include "edge-agent/commission/rehearsal.h"
#include "edge-agent/wording.h"

namespace edge::commission {
namespace {

/// What a slightly worse tag, angle or day takes away.
constexpr Decibels kLeastMargin = 6;
/// With less, fading decides which of two places hears a tag better.
constexpr Decibels kLeastLead = 6;

constexpr const char* kHearBetter =
    "Aim its antennas at the goods, move them closer, raise power_dbm or shorten the cables.";
constexpr const char* kHearLess =
    "Turn its antennas away, lower their power_dbm, or put a metal screen between the two.";

class PlaceCheck {
 public:
  PlaceCheck(const Plan& plan, const Notes& notes, PlaceId place, Diagnosis& diagnosis)
      : plan_(plan),
        notes_(notes),
        place_(place),
        name_(plan.nameOf(place)),
        diagnosis_(diagnosis),
        trials_(stepsDone(plan, notes, Step::Kind::kWalk, place)),
        is_walked_(!trials_.empty()) {
    if (!is_walked_) trials_ = stepsDone(plan, notes, Step::Kind::kStay, place);
  }

  void run() {
    if (trials_.empty()) return;
    const std::optional<Coverage> coverage = measure();
    if (coverage) diagnosis_.coverage.push_back(*coverage);
    if (diagnosis_.miswired.contains(place_)) return;
    for (const Done& trial : trials_) {
      if (bestAt(plan_, hearingIn(trial), place_)) continue;
      return diagnosis_.fault(
          fmt::format("No antenna of {} heard the tag in the step '{}'.", name_, trial.step->title),
          kHearBetter);
    }
    if (is_walked_) checkPasses();
    if (!coverage) return;
    checkCoverage(*coverage);
    if (is_walked_) checkBackground();
  }

 private:
  Hearing hearingIn(const Done& trial) const {
    return is_walked_ ? peakHearing(trial.outcome->reads) : medianHearing(trial.outcome->reads);
  }

  /// What a tag must reach, as cleaning would learn it from these reads: in a zone the edge of the
  /// field, and in a portal the level that counts as near.
  Decibels neededStrength() const {
    cleaning::Levels levels(is_walked_ && plan_.layout.portal(place_).hasDirection());
    for (const Done& trial : trials_) {
      for (const Read& read : trial.outcome->reads) {
        if (!plan_.serves({read.reader, read.antenna}, place_)) continue;
        levels.noteRead(plan_.layout.roleOf(read.reader, read.antenna).side,
                        cleaning::centiDbmOf(read));
      }
    }
    levels.refresh();
    const Decibels learnt = is_walked_ ? levels.nearWithProof() : levels.edge();
    const char* kind = plan_.layout.isZone(place_) ? "zones" : "portals";
    Setting floor = plan_.settings[kind][name_]["min_rssi"];
    if (!floor) floor = plan_.settings["filters"]["min_rssi"];
    return floor ? std::max(learnt, floor.number(-1000, 1000)) : learnt;
  }

  /// Nothing without RSSI, or when the tag went unheard.
  std::optional<Coverage> measure() const {
    std::optional<Decibels> worst;
    Coverage coverage{place_};
    for (const Done& trial : trials_) {
      const Hearing hearing = hearingIn(trial);
      const std::optional<Decibels> best = bestAt(plan_, hearing, place_);
      if (!best || !haveRssi(trial.outcome->reads)) return std::nullopt;
      worst = std::min(worst.value_or(*best), *best);
      for (const auto& [antenna, strength] : hearing) {
        // Zones compete for a tag with zones, and portals with portals.
        const cleaning::AntennaRole& role = plan_.layout.roleOf(antenna.reader, antenna.number);
        const PlaceId rival = plan_.layout.isZone(place_) ? role.zone : role.portal;
        if (rival == place_ || rival == PlaceId::kNowhere) continue;
        if (coverage.lead && *coverage.lead <= *best - strength) continue;
        coverage.rival = rival;
        coverage.lead = *best - strength;
      }
    }
    coverage.strength = worst.value_or(0);
    coverage.margin = coverage.strength - neededStrength();
    return coverage;
  }

  void checkPasses() {
    std::set<std::string> told;
    for (const auto& [step, outcome] : trials_) {
      const std::optional<Finding> finding = judgePasses(*step, rehearse(plan_, *outcome));
      if (finding && told.insert(finding->remedy).second) diagnosis_.findings.push_back(*finding);
    }
  }

  std::optional<Finding> judgePasses(const Step& walk, const Rehearsal& rehearsal) const {
    const auto own = rehearsal.passes.find(place_);
    const bool passed = own != rehearsal.passes.end();
    if (passed && own->second == walk.way && rehearsal.passes.size() == 1) return std::nullopt;
    Finding finding{.what = fmt::format("The step '{}' gave {}.", walk.title,
                                        describePasses(plan_, rehearsal))};
    for (const auto& [portal, way] : rehearsal.passes) {
      if (portal == place_) continue;
      if (diagnosis_.miswired.contains(portal)) return std::nullopt;
      finding.remedy = fmt::format("{} reads across. {}", plan_.nameOf(portal), kHearLess);
      return finding;
    }
    if (passed && own->second != cleaning::Direction::kNone) {
      finding.remedy = fmt::format("Its sides are reversed: exchange inside and outside under {}.",
                                   plan_.tableOf(place_));
    } else {
      const auto verdict = rehearsal.verdicts.find(place_);
      finding.remedy = remedyFor(verdict == rehearsal.verdicts.end() ? "" : verdict->second);
    }
    return finding;
  }

  std::string remedyFor(const std::string& verdict) const {
    if (verdict.empty()) {
      return "The portal gave no verdict on the tag. Check that include, exclude and min_rssi "
             "let it through.";
    }
    const std::string told = fmt::format("The verdict was '{}'. ", verdict);
    if (verdict == "faint" || verdict == "other_portal") return told + kHearBetter;
    if (verdict == "no_trigger") return told + "Move the photocell closer to the antennas.";
    if (!plan_.layout.portal(place_).hasDirection()) {
      return told + "Begin and end further away, so that the tag rises and fades.";
    }
    return told +
           "Walk right through without stopping. If you did, mount the two sides about 1 m apart, "
           "each turned 30 degrees towards its own side.";
  }

  void checkCoverage(const Coverage& coverage) {
    if (coverage.margin < kLeastMargin) {
      diagnosis_.warn(
          fmt::format("The read margin of {} is only {:.0f} dB; aim for {:.0f} or more.", name_,
                      coverage.margin, kLeastMargin),
          kHearBetter);
    }
    if (!coverage.lead || *coverage.lead >= kLeastLead) return;
    if (diagnosis_.miswired.contains(coverage.rival)) return;
    const bool is_beaten = *coverage.lead < 0;
    // Whether a portal loses its tag has been tried; a zone goes by strength.
    diagnosis_.findings.push_back(
        {is_beaten && !is_walked_ ? Finding::Severity::kFault : Finding::Severity::kWarning,
         fmt::format("Cross reads: {} hears a tag in {} {} {:.0f} dB {} than {} does.",
                     plan_.nameOf(coverage.rival), name_, is_beaten ? "even" : "only",
                     std::abs(*coverage.lead), is_beaten ? "better" : "worse", name_),
         fmt::format("Quieten {}. {}", plan_.nameOf(coverage.rival), kHearLess)});
  }

  void checkBackground() {
    const Decibels needed = neededStrength();
    std::vector<std::pair<Decibels, Epc>> near;
    for (const auto& [epc, hearing] : notes_.background) {
      const std::optional<Decibels> best = bestAt(plan_, hearing, place_);
      if (epc != notes_.tag && best && *best >= needed) near.emplace_back(*best, epc);
    }
    if (near.empty()) return;
    const auto [strength, epc] = *std::max_element(near.begin(), near.end());
    diagnosis_.warn(
        fmt::format("{} lay as near to {} as a load comes. The strongest was {}, at {:.0f} dBm.",
                    counted(near.size(), "other tag"), name_, epc.text(), strength),
        "Keep tagged goods 2 m or more from the portal, or exclude tags that are fixed there.");
  }

  const Plan& plan_;
  const Notes& notes_;
  PlaceId place_;
  const std::string& name_;
  Diagnosis& diagnosis_;
  /// Its walks, or else its stay.
  std::vector<Done> trials_;
  bool is_walked_;
};

}  // namespace

void checkPlaces(const Plan& plan, const Notes& notes, Diagnosis& diagnosis) {
  for (std::size_t index = 0; index < plan.layout.places().size(); ++index) {
    PlaceCheck(plan, notes, static_cast<PlaceId>(index), diagnosis).run();
  }
}

}  // namespace edge::commission
