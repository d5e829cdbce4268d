#pragma once

#include <cstdint>
#include <memory>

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
};

struct AggregateShape {
  AggregateKind kind = AggregateKind::kCount;
  Kind argument = Kind::kNull;
  bool distinct = false;

  bool keepsNull() const;
  /// False when Accumulator::weight() is always zero.
  bool grows() const { return distinct || kind >= AggregateKind::kMin; }
};

/// The two times cannot be made for Removal::kAnyOrder.
std::unique_ptr<Accumulator> makeAccumulator(AggregateShape shape, Removal removal);

/// Its families, a file each.
std::unique_ptr<Accumulator> makeMoments(AggregateShape shape);
std::unique_ptr<Accumulator> makePicker(AggregateKind kind, Removal removal);
std::unique_ptr<Accumulator> makeTimeWhile(AggregateKind kind, Removal removal);

}  // namespace edge::rules
