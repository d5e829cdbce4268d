#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cleaning/layout/layout.h"
#include "edge-agent/config/site.h"

/// The walk test of a site. A Plan says what a person is to do, a Guide takes them through it and
/// keeps Notes, diagnose() says what those show, and the report tells it. Only Guide and Terminal
/// do any I/O.
namespace edge::commission {

/// Antennas that do the same job, so that it does not matter which of them is on which port: one
/// side of a portal, or a zone's own.
struct Bank {
  PlaceId place{};
  /// "inside", "outside" or "antennas", and all that the site file lists under that key.
  std::string key;
  std::vector<Port> listed;
  /// Those, but for the antennas that a zone borrows from a portal.
  std::vector<Port> antennas;
};

/// One of `[outputs]`, which may as well be a horn or a gate.
struct Lamp {
  std::string name;
  Port port;
  bool safe_on = false;
  /// What the port is set to in the safe state.
  bool safe_level = false;
};

struct Step {
  enum class Kind : std::uint8_t {
    /// The tag is held before one antenna of a bank.
    kHold,
    /// It lies where goods will, in a zone or on a bench.
    kStay,
    /// It is carried through a portal.
    kWalk,
    kFlash,
  };

  Kind kind = Kind::kHold;
  /// Names the step in the report.
  std::string title;
  /// What to do first, while nothing is measured. It may be empty.
  std::string preparation;
  std::string instruction;
  /// Without these, the step shows nothing.
  std::vector<ReaderId> readers;

  PlaceId place = PlaceId::kNowhere;
  /// Of a hold, a position in Plan::banks; of a flash, in Plan::lamps.
  std::size_t subject = 0;
  cleaning::Direction way = cleaning::Direction::kNone;
};

struct Scope {
  /// Zones, portals and outputs. None means all.
  std::vector<std::string> only;
  /// Of "antennas", "walks" and "outputs".
  std::vector<std::string> skip;
};

struct Plan {
  /// Throws Error for a fault in the site file, and for a scope that leaves nothing to do.
  Plan(const Site& site, const Scope& scope);

  const std::string& nameOf(PlaceId place) const { return layout.places()[indexOf(place)].name; }
  /// "dock:3".
  std::string nameOf(Port port) const;
  /// "door-1 inside", or "rack-1".
  std::string nameOf(const Bank& bank) const;
  /// "[portals.door-1]".
  std::string tableOf(PlaceId place) const;
  /// Null for an antenna that the site file does not use.
  const Bank* bankOf(Port antenna) const;
  bool serves(Port antenna, PlaceId place) const;
  /// The readers that any step needs.
  std::vector<ReaderId> readersInUse() const;

  Setting settings;
  ReaderNames readers;
  cleaning::Layout layout;
  /// These two are of the whole site, whatever the scope.
  std::vector<Bank> banks;
  std::vector<Lamp> lamps;
  std::vector<Step> steps;
};

}  // namespace edge::commission
