#pragma once

#include <cstddef>
#include <cstdint>

#include "core/time.h"

/// What keeps a rule's loading time, stack and memory bounded. docs/rules.md lists them for users.
namespace edge::rules {

/// Room for an IN list of 100,000 tags; more belongs in a table.
inline constexpr std::size_t kMostTokens = 250'000;
/// These two keep every recursion over a rule within a small stack.
inline constexpr int kDeepestNesting = 50;
inline constexpr int kTallestExpression = 200;
inline constexpr std::size_t kLongestName = 128;
inline constexpr std::size_t kMostStatements = 20'000;
inline constexpr std::size_t kMostColumns = 256;
/// A set of a SELECT's sources, or of its aggregates, is one word.
inline constexpr std::size_t kMostSources = 62;
inline constexpr std::size_t kMostAggregates = 32;
/// A column's name stands for its whole expression wherever it is used.
inline constexpr std::size_t kMostOperations = 500'000;
inline constexpr std::size_t kMostJoinedStreams = 4;
inline constexpr std::size_t kMostSteps = 16;
/// AND of n steps has 2^n states.
inline constexpr std::size_t kMostPatternStates = 1024;
/// One event gives a row at each of them.
inline constexpr std::int64_t kMostStepsInRange = 100'000;
/// Far from overflowing when added to any time.
inline constexpr Duration kLongestSpan = std::chrono::days(3660);
/// Some 30,000 years: the sum of two such times or durations cannot overflow.
inline constexpr double kMostMicroseconds = 1e18;
inline constexpr double kIntegerRange = 0x1p63;
/// Rules can feed a table's text or list back into itself, doubling it each time.
inline constexpr std::size_t kLongestText = std::size_t{1} << 20;
inline constexpr std::size_t kLongestList = 1'000'000;
/// For one event in one rule: joins multiply, and the other rules are waiting.
inline constexpr std::uint64_t kMostRowsTried = 5'000'000;
/// About half a million stored rows, and a small share of a 1 GB board.
inline constexpr std::size_t kDefaultRuleMemory = std::size_t{64} << 20;
inline constexpr std::size_t kDefaultTableMemory = std::size_t{256} << 20;
/// A pass is decided within seconds, and a message is seldom held up for long.
inline constexpr Duration kDefaultTableHistory = 1h;
inline constexpr Duration kStaysHistory = std::chrono::days(7);

}  // namespace edge::rules
