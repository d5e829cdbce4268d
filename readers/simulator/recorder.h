#pragma once

#include <cstdint>
#include <ostream>
#include <string>

#include "readers/simulator/simulation.h"

namespace edge::readers::simulator {

/// One line of a truth file, without its newline.
std::string formatFact(const Fact& fact, const Layout& layout);

struct Recorded {
  std::uint64_t reads = 0;
  std::uint64_t loads = 0;
  Duration length{};
};

/// Runs the simulation to its end, or until a stream fails. `with_contents` adds the `table` lines
/// that say which cases are on which pallet.
Recorded record(Simulation& simulation, bool with_contents, std::ostream& recording,
                std::ostream& truth);

}  // namespace edge::readers::simulator
