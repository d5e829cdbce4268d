#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "rules/expression/expression.h"

namespace edge::rules {

/// Evaluates expressions into neighbouring values. Plain fields, which most are, are borrowed:
/// their bits are copied, and whatever they share is not told of the copy.
class RowMaker {
 public:
  /// The expressions outlive it.
  explicit RowMaker(std::span<const Expression> expressions);
  RowMaker(const RowMaker&) = delete;
  RowMaker& operator=(const RowMaker&) = delete;
  ~RowMaker();

  std::size_t size() const { return size_; }

  /// They last until the next call, or until the frame's rows go.
  [[gnu::always_inline]] std::span<const Value> operator()(Frame& frame) {
    if (run_) return {frame.rows[run_->slot]->fields.data() + run_->position, size_};
    for (const Borrowed& field : borrowed_) {
      const Value& value = frame.rows[field.slot]->fields[field.position];
      std::memcpy(static_cast<void*>(field.to), static_cast<const void*>(&value), sizeof value);
    }
    if (!computed_.empty()) computeRest(frame);
    return values_;
  }

 private:
  struct Borrowed {
    Slot slot;
    std::uint32_t position;
    Value* to;
  };

  void computeRest(Frame& frame);

  /// The first, when all are neighbouring fields of one row and need no copying at all.
  std::optional<Borrowed> run_;
  std::size_t size_;
  std::vector<Borrowed> borrowed_;
  std::vector<std::pair<const Expression*, Value*>> computed_;
  std::vector<Value> values_;
};

}  // namespace edge::rules
