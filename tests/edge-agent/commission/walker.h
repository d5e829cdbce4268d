#pragma once

#include <functional>
#include <string>

#include "edge-agent/commission/diagnosis.h"
#include "readers/simulator/layout.h"

namespace edge::test {

/// A person who does each step of a plan in the simulator's radio field, with one tag.
class Walker {
 public:
  /// The site file is the one that fits `hall`, after `edit`.
  explicit Walker(
      readers::simulator::Layout hall, const commission::Scope& scope = {},
      const std::function<void(std::string&)>& edit = [](std::string&) {});

  /// The hall may have been rewired since.
  commission::Notes walk(std::uint64_t seed = 1) const;
  /// Each finding on a line: "fault: what remedy".
  std::string findings(const commission::Notes& notes) const;

  /// As it was when the site file was written, and as it is.
  const readers::simulator::Layout designed;
  readers::simulator::Layout built;
  const Site site;
  const commission::Plan plan;
};

}  // namespace edge::test
