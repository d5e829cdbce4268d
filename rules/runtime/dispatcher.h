#pragma once

#include <deque>
#include <functional>
#include <queue>
#include <vector>

#include "core/event.h"
#include "rules/runtime/meter.h"
#include "rules/runtime/route.h"
#include "rules/state/timers.h"

namespace edge::rules {

/// Takes each input and each deadline through the rules in their order. A rule's rows wait in a
/// queue until it is their readers' turn, so no rule is ever entered twice at once.
class Dispatcher {
 public:
  Dispatcher(Timers& timers, std::size_t streams, Meter meter)
      : timers_(timers), streams_(streams), meter_(std::move(meter)) {}

  const Meter& meter() const { return meter_; }

  Route& routeOf(StreamId stream) { return streams_[indexOf(stream)].route; }
  void listen(StreamId stream, EventSink& sink) {
    streams_[indexOf(stream)].listeners.push_back(&sink);
  }
  bool wants(StreamId stream) const;

  /// For an event of the present.
  void push(const Event& event) {
    ++inputs_;
    for (const Subscription& subscription : announce(event)) {
      if (!waiting_.empty()) deliverBefore(subscription.rank);
      deliver(subscription.rank, *subscription.sink, event);
    }
    if (unsettled_) settle();
  }

  void advanceTo(Time now) {
    if (now >= timers_.nextDeadline()) fireTimers(now);
    if (now > timers_.now()) timers_.setNow(now);
  }

  /// For a rule's row. `may_queue` is asked only if another rule wants it.
  template <typename MayQueue>
  void publish(const Event& row, MayQueue may_queue) {
    const std::span<const Subscription> subscriptions = announce(row);
    if (!subscriptions.empty() && may_queue()) enqueue(row, subscriptions);
  }

  /// Runs `change` when the present input or deadline has been through all the rules.
  void afterwards(std::function<void()> change);

  /// How many inputs and deadlines there have been.
  const std::uint64_t& inputs() const { return inputs_; }

 private:
  struct Stream {
    std::vector<EventSink*> listeners;
    Route route;
  };

  struct Delivery {
    Rank rank;
    std::uint64_t number;
    EventSink* sink;
    const OwnedEvent* row;

    bool operator<(const Delivery& other) const {
      return std::tie(rank, number) > std::tie(other.rank, other.number);
    }
  };

  std::span<const Subscription> announce(const Event& event) {
    Stream& stream = streams_[indexOf(event.stream)];
    for (EventSink* listener : stream.listeners) listener->onEvent(event);
    return stream.route.match(event);
  }

  void deliver(Rank rank, EventSink& sink, const Event& event) {
    meter_.run(rank, &Meter::Usage::events, [&sink, &event] { sink.onEvent(event); });
  }

  void enqueue(const Event& row, std::span<const Subscription> subscriptions);
  void deliverBefore(Rank rank);
  void fireTimers(Time now);
  void settle();

  Timers& timers_;
  std::vector<Stream> streams_;
  Meter meter_;
  std::uint64_t inputs_ = 0;
  bool unsettled_ = false;
  std::priority_queue<Delivery> waiting_;
  std::uint64_t deliveries_ = 0;
  /// The first `rows_in_use_` are what `waiting_` points to; the rest keep their room.
  std::deque<OwnedEvent> rows_;
  std::size_t rows_in_use_ = 0;
  std::vector<std::function<void()>> changes_;
};

}  // namespace edge::rules
