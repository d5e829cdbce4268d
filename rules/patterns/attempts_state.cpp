// How Attempts are saved and restored. A link or an event with several owners is written where it
// is first met, and is from then on known by its number, which counts from one.

#include <unordered_map>

#include "rules/patterns/attempts.h"

namespace edge::rules {

class Attempts::Saving {
 public:
  Saving(const plan::Pattern& pattern, StateWriter& out) : pattern_(pattern), out_(out) {}

  void trail(const Trail& last) {
    const Trail* link = &last;
    for (; link != nullptr && numberOf(*link, links_) == 0; link = link->previous) {
      unsaved_.push_back(link);
    }
    out_(link != nullptr ? numberOf(*link, links_) : 0, unsaved_.size());
    for (; !unsaved_.empty(); unsaved_.pop_back()) {
      const Trail* next = unsaved_.back();
      out_(static_cast<std::size_t>(next->slot - plan::kFirstSlot),
           static_cast<std::size_t>(next->state - pattern_.states.data()));
      event(*next->held);
      share(*next, links_);
    }
  }

 private:
  using Numbers = std::unordered_map<const void*, std::size_t>;

  /// Zero until it has been written.
  static std::size_t numberOf(const auto& node, const Numbers& numbers) {
    const auto found = node.owners > 1 ? numbers.find(&node) : numbers.end();
    return found != numbers.end() ? found->second : 0;
  }

  void share(const auto& node, Numbers& numbers) {
    out_(node.owners > 1);
    if (node.owners > 1) numbers.emplace(&node, numbers.size() + 1);
  }

  void event(const Held& held) {
    const std::size_t number = numberOf(held, events_);
    out_(number);
    if (number > 0) return;
    out_(held.serial, held.consumed);
    out_.event(held.event);
    share(held, events_);
  }

  const plan::Pattern& pattern_;
  StateWriter& out_;
  Numbers links_;
  Numbers events_;
  std::vector<const Trail*> unsaved_;
};

/// It reads all of a trail before it makes any of it, so that an Error leaves nothing unowned.
class Attempts::Restoring {
 public:
  Restoring(Attempts& attempts, StateReader& in, const PoolOf& pool_of)
      : attempts_(attempts), in_(in), pool_of_(pool_of) {}

  void attempt() {
    Attempt read;
    read.deadline = in_.time();
    in_(read.root, read.number, read.stopped);
    const std::span<const Value> key = in_.values(attempts_.lanes_[0]->keySize());
    key_.assign(key.begin(), key.end());
    read.last = links_[in_.index(links_.size())];
    readLinks();
    if (read.last == nullptr && unmade_.empty()) ArchiveReader::failAsDamaged();

    Attempt& made = attempts_.attempts_.copy() = read;
    if (made.last != nullptr) ++made.last->owners;
    for (const ReadLink& link : unmade_) made.last = &make(link, made.last);
    attempts_.by_deadline_.pushBack(made);
    made.lane = &attempts_.lanesOf(made).findOrInsert(Key(key_));
    made.lane->attempts.pushBack(made);
  }

 private:
  struct ReadLink {
    Slot slot = 0;
    std::size_t state = 0;
    bool is_shared = false;
    /// When that is zero, the rest is the event.
    std::size_t event_number = 0;
    std::uint64_t serial = 0;
    bool consumed = false;
    OwnedEvent event;
    bool event_is_shared = false;
  };

  void readLinks() {
    const plan::Pattern& pattern = attempts_.pattern_;
    std::size_t shared_events = events_.size();
    unmade_.resize(in_.count());
    for (ReadLink& link : unmade_) {
      link.slot = static_cast<Slot>(plan::kFirstSlot + in_.index(pattern.steps.size()));
      link.state = in_.index(pattern.states.size());
      link.event_number = in_.index(shared_events);
      if (link.event_number == 0) {
        in_(link.serial, link.consumed);
        link.event.assign(in_.event({}, pool_of_(link.slot).width()));
        in_(link.event_is_shared);
        if (link.event_is_shared) ++shared_events;
      }
      in_(link.is_shared);
    }
  }

  Trail& make(const ReadLink& read, Trail* previous) {
    Held* held = events_[read.event_number];
    if (held == nullptr) {
      Pool<Held>& pool = pool_of_(read.slot);
      held = &pool.copy(read.event.fields);
      *held = {read.event.view(), &pool, read.serial, 0, read.consumed};
      held->event.fields = pool.valuesOf(*held);
      if (read.event_is_shared) events_.push_back(held);
    }
    ++held->owners;
    Trail& link = attempts_.trails_.copy() = Trail::after(previous, read.slot, *held);
    link.state = &attempts_.pattern_.states[read.state];
    link.owners = 1;
    if (read.is_shared) links_.push_back(&link);
    return link;
  }

  Attempts& attempts_;
  StateReader& in_;
  const PoolOf& pool_of_;
  /// By number.
  std::vector<Trail*> links_{nullptr};
  std::vector<Held*> events_{nullptr};
  std::vector<Value> key_;
  std::vector<ReadLink> unmade_;
};

void Attempts::save(StateWriter& out) const {
  out(made_, by_deadline_.count());
  Saving saving(pattern_, out);
  for (const Attempt& attempt : by_deadline_) {
    out.time(attempt.deadline);
    out(attempt.root, attempt.number, attempt.stopped, keyOf(attempt));
    saving.trail(*attempt.last);
  }
}

void Attempts::restore(StateReader& in, const PoolOf& pool_of) {
  clear();
  in(made_);
  Restoring restoring(*this, in, pool_of);
  for (std::size_t left = in.count(); left > 0; --left) restoring.attempt();
}

}  // namespace edge::rules
