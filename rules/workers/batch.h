#pragma once

#include <functional>
#include <memory>
#include <span>

#include "rules/workers/strand.h"

namespace edge::rules::workers {

/// Inputs that wait to be run by several strands at once.
class Batch {
 public:
  /// It is called on the thread of run(), in the order of a single strand.
  struct Audience {
    /// Is told of inputs and of rules' rows.
    Ledger::Audience ledger;
    /// Every timer up to `time` has been told of.
    std::function<void(Time time)> on_reached;
  };

  bool isFull() const { return inputs_.size() == kMostInputs; }

  /// In order of time.
  void add(const Event& event) { inputs_.add(event); }

  /// Takes each strand through the inputs and on to `now`, and is then empty.
  void run(std::span<const std::unique_ptr<Strand>> strands, Time now, const Audience& audience);

 private:
  /// Enough to spread thin the cost of starting a thread, and few enough to stay in the cache.
  static constexpr std::size_t kMostInputs = 4096;

  /// Gives the step at which it stopped, as Ledger::Turn counts them.
  std::size_t work(Strand& strand, std::size_t step, Time now) const;
  void tell(std::span<const std::unique_ptr<Strand>> strands, std::size_t step,
            const Audience& audience) const;

  EventTape inputs_;
};

}  // namespace edge::rules::workers
