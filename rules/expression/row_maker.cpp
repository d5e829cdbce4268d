#include "rules/expression/row_maker.h"

#include <new>

namespace edge::rules {

RowMaker::RowMaker(std::span<const Expression> expressions)
    : size_(expressions.size()), values_(expressions.size()) {
  bool is_run = size_ > 0;
  for (std::size_t place = 0; place < size_; ++place) {
    const Expression& expression = expressions[place];
    if (expression.op == Expression::Op::kField) {
      borrowed_.push_back({expression.slot, expression.position, &values_[place]});
    } else {
      computed_.emplace_back(&expression, &values_[place]);
    }
    is_run = is_run && expression.isFieldOf(expressions[0].slot) &&
             expression.position == expressions[0].position + place;
  }
  if (is_run) run_ = borrowed_[0];
}

RowMaker::~RowMaker() {
  // Forgotten, not destroyed: they were never ours.
  for (const Borrowed& field : borrowed_) new (field.to) Value();
}

void RowMaker::computeRest(Frame& frame) {
  for (const auto& [expression, to] : computed_) *to = compute(*expression, frame);
}

}  // namespace edge::rules
