#pragma once

#include <cstdint>
#include <limits>

#include "core/time.h"

/// The choices that a rule's text makes, shared by the syntax tree and the plan.
namespace edge::rules {

enum class JoinKind { kInner, kLeft, kRight, kFull, kAnti };
enum class SubqueryKind { kScalar, kExists, kList };
enum class PatternForm { kStep, kSequence, kAll, kEither };
enum class Selection { kNext, kStrict, kAny };
enum class ActionKind { kEmit, kInsert, kDelete };

enum class AggregateKind {
  kCount,
  kSum,
  kMean,
  kVariance,
  kDeviation,
  kPopulationVariance,
  kPopulationDeviation,
  kKineticTemperature,
  kMin,
  kMax,
  kFirst,
  kLast,
  kPrevious,
  kCollect,
  kCumulativeTime,
  kConsecutiveTime,
};

/// What stands between a window's brackets. Zero is "not given".
struct WindowShape {
  Duration range{};
  std::uint32_t rows = 0;
  Duration slide{};
  std::uint32_t slide_rows = 0;
  Duration session_gap{};

  bool exists() const { return range > 0us || rows > 0 || session_gap > 0us; }
  bool slides() const { return slide > 0us || slide_rows > 0; }
  /// For how long a row matters. ROWS alone sets no time, so an hour stands in.
  Duration span() const { return rows > 0 && range == 0us ? 1h : range; }
};

/// How many events a pattern's step takes.
struct Repeat {
  static constexpr std::uint32_t kUnlimited = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t least = 1;
  std::uint32_t most = 1;
};

}  // namespace edge::rules
