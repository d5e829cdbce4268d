#include "rules/runtime/dispatcher.h"

#include <limits>

namespace edge::rules {

bool Dispatcher::wants(StreamId stream) const {
  const Stream& wanted = streams_[indexOf(stream)];
  return !wanted.listeners.empty() || !wanted.route.empty();
}

void Dispatcher::afterwards(std::function<void()> change) {
  changes_.push_back(std::move(change));
  unsettled_ = true;
}

void Dispatcher::enqueue(const Event& row, std::span<const Subscription> subscriptions) {
  if (rows_in_use_ == rows_.size()) rows_.emplace_back();
  OwnedEvent& copy = rows_[rows_in_use_++];
  copy.assign(row);
  for (const Subscription& subscription : subscriptions) {
    waiting_.push({subscription.rank, deliveries_++, subscription.sink, &copy});
  }
  unsettled_ = true;
}

void Dispatcher::deliverBefore(Rank rank) {
  while (!waiting_.empty() && waiting_.top().rank < rank) {
    const Delivery delivery = waiting_.top();
    waiting_.pop();
    deliver(delivery.rank, *delivery.sink, delivery.row->view());
  }
}

void Dispatcher::fireTimers(Time now) {
  for (Time due = timers_.nextDeadline(); due <= now && due != kNever;
       due = timers_.nextDeadline()) {
    timers_.setNow(due);
    ++inputs_;
    while (timers_.nextDeadline() == due) {
      if (!waiting_.empty()) deliverBefore(timers_.nextRank());
      meter_.run(timers_.nextRank(), &Meter::Usage::timers, [this] { timers_.fireNext(); });
    }
    if (unsettled_) settle();
  }
}

void Dispatcher::settle() {
  constexpr std::size_t kMostIdleRows = 256;
  deliverBefore(Rank{std::numeric_limits<std::uint32_t>::max()});
  if (rows_.size() > kMostIdleRows) {
    rows_.resize(kMostIdleRows);
    waiting_ = {};
  }
  rows_in_use_ = 0;
  for (const auto& change : std::exchange(changes_, {})) change();
  unsettled_ = false;
}

}  // namespace edge::rules
