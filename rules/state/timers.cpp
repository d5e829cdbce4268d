#include "rules/state/timers.h"

#include <algorithm>

namespace edge::rules {

void Timers::fireNext() {
  Timer& timer = *armed_.front().timer;
  std::pop_heap(armed_.begin(), armed_.end());
  armed_.pop_back();
  noteNext();
  timer.deadline_ = kNever;
  timer.on_due_();
}

void Timer::enqueue(Time deadline) {
  deadline_ = deadline;
  timers_.armed_.push_back({deadline, rank_, number_, this});
  std::push_heap(timers_.armed_.begin(), timers_.armed_.end());
  timers_.noteNext();
}

void Timer::disarm() {
  if (deadline_ == kNever) return;
  deadline_ = kNever;
  std::erase_if(timers_.armed_, [this](const Timers::Armed& it) { return it.timer == this; });
  std::make_heap(timers_.armed_.begin(), timers_.armed_.end());
  timers_.noteNext();
}

void Timer::restore(StateReader& in) {
  disarm();
  if (const auto deadline = in.next<Time>(); deadline != kNever) enqueue(deadline);
}

}  // namespace edge::rules
