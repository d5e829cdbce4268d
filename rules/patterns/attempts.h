#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "rules/patterns/trail.h"
#include "rules/state/chain.h"
#include "rules/state/key_map.h"

namespace edge::rules {

struct Lane;

/// A pattern that has matched so far.
struct Attempt {
  Link<Attempt> by_deadline;
  Link<Attempt> in_lane;
  Lane* lane = nullptr;
  Trail* last = nullptr;
  Time deadline;
  /// Of the attempt that it forked from, or its own; and its own. They order equal matches.
  std::uint64_t root = 0;
  std::uint64_t number = 0;
  /// Under MATCH STRICT, an event came that it could not take.
  bool stopped = false;
};

/// The attempts of one key that are in one state. It is never empty.
struct Lane : Keyed {
  Chain<Attempt, &Attempt::in_lane> attempts;
};

/// The open attempts of a pattern, filed by state and key: an event meets only those that it can
/// move, however many others wait.
class Attempts {
 public:
  Attempts(const plan::Pattern& pattern, Budget& budget);
  ~Attempts() { clear(); }

  Attempt* oldest() const { return by_deadline_.front(); }
  const Lane* find(std::size_t state, const Key& key) const { return lanes_[state]->find(key); }
  std::span<const Value> keyOf(const Attempt& attempt) const {
    return lanesOf(attempt).keyOf(*attempt.lane);
  }

  /// Each of these is given the link of the event that was taken, with its state and a lasting
  /// Held.
  Attempt& open(const Trail& first, const Key& key, Time deadline);
  void advance(Attempt& attempt, const Trail& next, const Key& key);
  void fork(Attempt& attempt, const Trail& next, const Key& key);

  void close(Attempt& attempt);

  static void release(Held& held) {
    if (--held.owners == 0) held.pool->free(held);
  }

  /// Where the events of the step in a slot are kept.
  using PoolOf = std::function<Pool<Held>&(Slot)>;
  void save(StateWriter& out) const;
  /// Replaces the attempts.
  void restore(StateReader& in, const PoolOf& pool_of);

 private:
  class Saving;
  class Restoring;

  void clear();
  KeyMap<Lane>& lanesOf(const Attempt& attempt) const {
    return *lanes_[static_cast<std::size_t>(attempt.last->state - pattern_.states.data())];
  }
  /// The new link takes over a share of the one before it.
  void enter(Attempt& attempt, const Trail& link, const Key& key);
  void leaveLane(Attempt& attempt);

  const plan::Pattern& pattern_;
  Pool<Attempt> attempts_;
  Pool<Trail> trails_;
  /// By state.
  std::vector<std::unique_ptr<KeyMap<Lane>>> lanes_;
  Chain<Attempt, &Attempt::by_deadline> by_deadline_;
  std::uint64_t made_ = 0;
};

}  // namespace edge::rules
