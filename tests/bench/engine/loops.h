#pragma once

#include <cstdint>

#include "tests/bench/engine/workload.h"

/// Each query as a programmer would write it for this one job. A loop sees each event once, keeps
/// its own window and forgets quiet tags, as the engine must. It counts rows but builds none.
namespace edge::bench::loops {

std::uint64_t filter(const Workload& workload, Duration unused);
std::uint64_t manyFilters(const Workload& workload, Duration unused);
std::uint64_t aggregate(const Workload& workload, Duration window);
std::uint64_t join(const Workload& workload, Duration window);
std::uint64_t sequence(const Workload& workload, Duration window);
std::uint64_t negation(const Workload& workload, Duration window);
std::uint64_t absence(const Workload& workload, Duration window);

}  // namespace edge::bench::loops
