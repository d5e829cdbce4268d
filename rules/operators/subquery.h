#pragma once

#include <unordered_set>
#include <vector>

#include "rules/operators/stage.h"
#include "rules/plan/plan.h"

namespace edge::rules {

/// Runs a subquery's stages when its value is asked for, and is the last of them.
class Subquery final : public Stage, public Nested {
 public:
  /// A list may take at most `memory` bytes.
  Subquery(const plan::Subquery& plan, std::size_t memory) : plan_(plan), memory_(memory) {}

  void setFirstStage(Stage& first) { first_ = &first; }

  Value evaluate(Frame& frame) override;
  void onRow(Frame& frame) override;

 private:
  const plan::Subquery& plan_;
  std::size_t memory_;
  std::size_t weight_ = 0;
  Stage* first_ = nullptr;
  std::vector<Value> items_;
  std::unordered_set<Value, Value::Hash> seen_;
};

}  // namespace edge::rules
