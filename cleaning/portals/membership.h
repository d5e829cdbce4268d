#pragma once

#include <functional>
#include <vector>

#include "cleaning/portals/company.h"
#include "cleaning/portals/grouping.h"
#include "cleaning/portals/levels.h"
#include "cleaning/portals/profile.h"

namespace edge::cleaning {

/// What speaks for a tag having gone through with a group. Differences are in dB.
struct Signs {
  /// Its peak during the group's time, over Levels::near().
  float nearness = 0;
  /// That peak over its peak before and after, and over its peak after alone.
  float contrast = 0;
  float fade = 0;
  /// Profile::agreementOf() its reads.
  double agreement = 0;
  /// Levels::surpriseOfMissing() for the antennas that did not hear it.
  double missed = 0;
  /// Its peak here over its peak at any other portal lately.
  float above_others = 0;
  /// Its reads, at any portal, that had none of the leaders' for Company.
  int lone_reads = 0;

  // With a direction only.
  /// The lesser of its rise on the side that the group went to and its fall on the other.
  float handover = 0;
  /// Its peak, over the edge, on the side that hears fewer strays.
  float quiet_side = 0;
};

/// Tells the tags that went through with a group from those that happened to be heard meanwhile.
class Membership {
 public:
  /// Gives a tag's visit to each portal of the site, always in one order, with null for none.
  using VisitsOf = std::function<std::vector<const Visit*>(const Epc&)>;

  /// `listening` are the portal's antennas that are up.
  Membership(const Group& group, Direction direction, const Levels& levels, AntennaSet listening,
             VisitsOf visits_of);

  Signs signsOf(const Visit& visit) const;
  /// The log odds that the tag is a member.
  double oddsOf(const Signs& signs, bool leads) const;

 private:
  void compareWithCompany(const Visit& visit, float peak, Signs& signs) const;
  float heard(float peak) const { return std::max(peak, levels_.edge()); }

  const Group& group_;
  Direction direction_;
  const Levels& levels_;
  AntennaSet listening_;
  VisitsOf visits_of_;
  Profile profile_;
  /// By portal.
  std::vector<Company> companies_;
};

/// From log odds to a chance between 0 and 1.
double chanceOf(double odds);

}  // namespace edge::cleaning
