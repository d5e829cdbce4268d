#include "rules/operators/subquery.h"

#include "rules/limits.h"
#include "rules/state/budget.h"

namespace edge::rules {

Value Subquery::evaluate(Frame& frame) {
  const bool halted = std::exchange(frame.halted, false);
  weight_ = 0;
  first_->onRow(frame);
  frame.halted = halted;
  std::vector<Value> items = std::exchange(items_, {});
  if (plan_.distinct) seen_ = decltype(seen_)();

  if (plan_.kind == SubqueryKind::kExists) return Value::ofBoolean(!items.empty());
  if (plan_.kind == SubqueryKind::kList) {
    if (items.size() <= kLongestList && weight_ <= memory_) return Value::ofList(std::move(items));
    frame.faults.onFault(plan_.item.where,
                         "the list is too long, or larger than the rule's MEMORY");
  } else if (items.size() > 1) {
    frame.faults.onFault(plan_.item.where, "a subquery for one value found more than one row");
  } else if (!items.empty()) {
    return items[0];
  }
  return {};
}

void Subquery::onRow(Frame& frame) {
  if (frame.halted) return;
  Value item = rules::evaluate(plan_.item, frame);
  if (plan_.kind == SubqueryKind::kList && item.isNull()) return;
  if (plan_.distinct && !seen_.insert(item).second) return;
  weight_ += sizeof item + weightOf(item);
  items_.push_back(std::move(item));
  const std::size_t most = plan_.kind == SubqueryKind::kList     ? kLongestList
                           : plan_.kind == SubqueryKind::kScalar ? 1
                                                                 : 0;
  frame.halted = items_.size() > most || (most > 1 && weight_ > memory_);
}

}  // namespace edge::rules
