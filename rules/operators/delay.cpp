#include "rules/operators/delay.h"

namespace edge::rules {

Delay::Delay(const plan::Source& source, RuleStatus& rule, EventSink& next)
    : source_(source),
      rule_(rule),
      next_(next),
      budget_(rule.newBudget()),
      held_(budget_, source.used.size()),
      timer_(rule.newTimer([this] { release(); })) {}

void Delay::onEvent(const Event& event) {
  timer_.arm(held_.add(event, source_.used).event.time += source_.delay);
  while (budget_.exceeded()) {
    held_.remove(*held_.rows().front());
    rule_.noteDropped(source_.delay);
  }
}

void Delay::release() {
  while (Row* oldest = held_.rows().front()) {
    if (oldest->event.time > rule_.now()) return timer_.arm(oldest->event.time);
    next_.onEvent(oldest->event);
    held_.remove(*oldest);
  }
}

void Delay::save(StateWriter& out) const {
  held_.save(out);
  timer_.save(out);
}

void Delay::restore(StateReader& in) {
  held_.restore(in, source_.stream);
  timer_.restore(in);
}

}  // namespace edge::rules
