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

  void startAfter(Time time) { timer_.arm(stepAfter(time)); }
  void stop() { stopped_ = true; }

  /// Leaves out the ticks up to `now`, all but the latest.
  void skipTo(Time now) {
    const Time latest = stepAfter(now) - period_;
    if (timer_.deadline() >= latest) return;
    timer_.disarm();
    timer_.arm(latest);
    rule_.noteBlindUntil(latest, latest);
  }

  void save(StateWriter& out) const override { timer_.save(out); }
  void restore(StateReader& in) override { timer_.restore(in); }

 private:
  Time stepAfter(Time time) const { return nextStep(time, period_, rule_.services().calendar); }

  void tick() {
    if (stopped_) return;
    const Time now = rule_.now();
    // After a step of the wall clock this finds the beat again, without two ticks close together.
    timer_.arm(stepAfter(now + period_ / 2));
    next_.onEvent({.time = now, .start = now, .end = now});
  }

  Duration period_;
  RuleStatus& rule_;
  EventSink& next_;
  Timer timer_;
  bool stopped_ = false;
};

}  // namespace edge::rules
