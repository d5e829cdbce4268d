#include "rules/operators/subquery.h"

#include "rules/limits.h"

namespace edge::rules {

Value Subquery::evaluate(Frame& frame) {
  const bool halted = std::exchange(frame.halted, false);
  first_->onRow(frame);
  frame.halted = halted;
  std::vector<Value> items = std::exchange(items_, {});
  if (plan_.distinct) seen_ = decltype(seen_)();

  if (plan_.kind == SubqueryKind::kExists) return Value::ofBoolean(!items.empty());
  if (plan_.kind == SubqueryKind::kList) {
    if (items.size() <= kLongestList) return Value::ofList(std::move(items));
    frame.faults.onFault(plan_.item.where, "the list is too long");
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
  items_.push_back(std::move(item));
  const std::size_t most = plan_.kind == SubqueryKind::kList     ? kLongestList
                           : plan_.kind == SubqueryKind::kScalar ? 1
                                                                 : 0;
  frame.halted = items_.size() > most;
}

}  // namespace edge::rules
