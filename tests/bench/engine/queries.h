#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "tests/bench/engine/workload.h"

namespace edge::bench {

/// The size of the uniform workload for which the rows are known.
inline constexpr std::size_t kStandardEvents = 5'000'000;
inline constexpr std::uint32_t kStandardTags = 10'000;

struct Query {
  std::string_view name;
  /// `{window}` stands for the window. With `{epc}`, there is one rule for each watched tag.
  std::string_view select;
  Duration window{};
  std::uint64_t (*loop)(const Workload&, Duration window) = nullptr;
  std::uint64_t known_rows = 0;
};

std::span<const Query> queries();

/// The rule file that runs `query` over `workload`.
std::string ruleFile(const Query& query, const Workload& workload);

}  // namespace edge::bench
