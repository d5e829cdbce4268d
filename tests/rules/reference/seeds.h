#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace edge::reference {

struct Seeds {
  std::uint64_t first;
  std::uint64_t count;
};

/// EDGE_RULE_SEEDS sets their number, and EDGE_RULE_FIRST_SEED the first.
inline Seeds seedsToTry(std::uint64_t usual_count) {
  const auto number_in = [](const char* variable, std::uint64_t otherwise) -> std::uint64_t {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::stoull(text) : otherwise;
  };
  return {number_in("EDGE_RULE_FIRST_SEED", 1), number_in("EDGE_RULE_SEEDS", usual_count)};
}

}  // namespace edge::reference
