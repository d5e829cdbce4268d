#include "rules/operators/distinct.h"

namespace edge::rules {

Distinct::Distinct(std::size_t width, Duration horizon, RuleStatus& rule, ResultSink& next)
    : width_(width),
      horizon_(horizon),
      rule_(rule),
      next_(next),
      budget_(rule.newBudget()),
      by_columns_(budget_, width),
      timer_(rule.newTimer([this] { forget(); })) {}

void Distinct::onResult(const Result& result) {
  const Key key(result.row.fields.first(width_));
  Seen* seen = by_columns_.find(key);
  if (seen != nullptr) {
    by_age_.remove(*seen);
  } else {
    seen = &by_columns_.insert(key);
    next_.onResult(result);
  }
  seen->until = rule_.now() + horizon_;
  by_age_.pushBack(*seen);
  forget();
}

void Distinct::forget() {
  while (Seen* oldest = by_age_.front()) {
    if (oldest->until > rule_.now()) {
      if (!budget_.exceeded()) return timer_.arm(oldest->until);
      rule_.noteDropped(horizon_);
    }
    by_age_.remove(*oldest);
    by_columns_.erase(*oldest);
  }
}

void Distinct::save(StateWriter& out) const {
  out(by_columns_.size());
  for (Seen& seen : by_age_) {
    out(by_columns_.keyOf(seen));
    out.time(seen.until);
  }
  timer_.save(out);
}

void Distinct::restore(StateReader& in) {
  by_age_ = {};
  by_columns_.clear();
  for (std::size_t left = in.count(); left > 0; --left) {
    Seen& seen = by_columns_.insert(Key(in.values(width_)));
    seen.until = in.time();
    by_age_.pushBack(seen);
  }
  timer_.restore(in);
}

}  // namespace edge::rules
