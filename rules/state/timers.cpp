#include "rules/state/timers.h"

namespace edge::rules {

void Timers::fireNext() {
  Timer& timer = *armed_.top().timer;
  armed_.pop();
  next_ = armed_.empty() ? kNever : armed_.top().deadline;
  timer.armed_ = false;
  timer.on_due_();
}

void Timer::enqueue(Time deadline) {
  armed_ = true;
  timers_.armed_.push({deadline, rank_, number_, this});
  timers_.next_ = timers_.armed_.top().deadline;
}

}  // namespace edge::rules
