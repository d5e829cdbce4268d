#pragma once

#include "rules/operators/batches.h"
#include "rules/operators/stage.h"
#include "rules/runtime/rule_status.h"

namespace edge::rules {

/// FROM EVERY: gives an event with no fields at each multiple of its period.
class Ticker final : public Part {
 public:
  Ticker(Duration period, RuleStatus& rule, EventSink& next)
      : period_(period), rule_(rule), next_(next), timer_(rule.newTimer([this] { tick(); })) {}

  void startAfter(Time time) { timer_.arm(nextStep(time, period_)); }
  void stop() { stopped_ = true; }

 private:
  void tick() {
    if (stopped_) return;
    const Time now = rule_.now();
    timer_.arm(now + period_);
    next_.onEvent({.time = now, .start = now, .end = now});
  }

  Duration period_;
  RuleStatus& rule_;
  EventSink& next_;
  Timer timer_;
  bool stopped_ = false;
};

}  // namespace edge::rules
