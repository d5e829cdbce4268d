#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>

#include "core/archive.h"
#include "core/value.h"
#include "rules/vocabulary.h"

namespace edge::rules {

/// How rows leave a group, which decides how much an aggregate must remember.
enum class Removal { kNever, kOldestFirst, kAnyOrder };

/// Which row a value came from.
struct Stamp {
  /// It grows from row to row.
  std::uint64_t serial = 0;
  Time end;
};

/// The running state of one aggregate for one group.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  /// NULL only where keepsNull(). Throws Error, having changed nothing, for a value out of range.
  virtual void add(const Value& value, Stamp stamp) = 0;
  /// For a row that was added, as the Removal that it was made for allows.
  virtual void remove(const Value& value, Stamp stamp) = 0;
  /// The newest row's state lasts at least `until`. Throws Error for a result out of range.
  virtual Value result(Time until) const = 0;
  /// The bytes that it holds in proportion to its rows.
  virtual std::size_t weight() const { return 0; }

  virtual void save(ArchiveWriter& out) const = 0;
  /// Only before the first add().
  virtual void restore(ArchiveReader& in) = 0;
};

struct AggregateShape {
  AggregateKind kind = AggregateKind::kCount;
  Kind argument = Kind::kNull;
  bool distinct = false;

  bool keepsNull() const {
    using enum AggregateKind;
    return kind == kFirst || kind == kLast || kind == kPrevious || kind >= kCumulativeTime;
  }
  /// False when Accumulator::weight() is always zero.
  bool grows() const { return distinct || kind >= AggregateKind::kMin; }
};

/// How to make an accumulator in room that its group provides.
struct AccumulatorType {
  std::size_t size = 0;
  Accumulator* (*make)(void* room, AggregateShape shape, Removal removal) = nullptr;

  template <typename Made>
  static AccumulatorType of() {
    return {sizeof(Made), [](void* room, AggregateShape shape, Removal removal) -> Accumulator* {
              if constexpr (std::is_default_constructible_v<Made>) {
                return new (room) Made();
              } else {
                return new (room) Made(shape, removal);
              }
            }};
  }
};

/// The two times cannot be made for Removal::kAnyOrder.
AccumulatorType accumulatorTypeOf(AggregateShape shape, Removal removal);
std::unique_ptr<Accumulator> makeAccumulator(AggregateShape shape, Removal removal);

/// The families, a file each.
AccumulatorType momentsType(AggregateKind kind);
AccumulatorType pickerType(Removal removal);
AccumulatorType timeWhileType();

}  // namespace edge::rules
