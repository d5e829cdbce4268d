#pragma once

#include <vector>

#include "rules/expression/expression.h"
#include "rules/state/key_map.h"

namespace edge::rules {

/// Evaluates the expressions of a key. A key of one plain field, as most are, is not copied.
class KeyMaker {
 public:
  explicit KeyMaker(const Expressions& parts)
      : parts_(parts),
        field_(parts.size() == 1 && parts[0].op == Expression::Op::kField ? parts.data() : nullptr),
        values_(parts.size()) {}

  std::size_t size() const { return values_.size(); }

  /// It lasts until the next call, or until the frame's rows go.
  Key operator()(Frame& frame) {
    if (field_ != nullptr)
      return Key(frame.rows[field_->slot]->fields.subspan(field_->position, 1));
    evaluateAll(parts_, frame, values_);
    return Key(values_);
  }

 private:
  const Expressions& parts_;
  const Expression* field_;
  std::vector<Value> values_;
};

}  // namespace edge::rules
