#pragma once

#include <cstddef>

namespace edge::bench {

/// Times 200 filter, aggregate, join and pattern rules on one worker and on two, and prints the
/// figures. Throws Error if their rows, or the order of those, differ.
void reportMix(std::size_t events, int runs);

}  // namespace edge::bench
