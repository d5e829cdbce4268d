#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "cleaning/order/ordered_sink.h"
#include "edge-agent/commission/notes.h"

namespace edge::commission {

/// Keeps what the readers report during one step, within bounds.
class Listener final : public cleaning::OrderedSink {
 public:
  /// Forgets the step before, and whatever still arrives from before `start`. With an empty `tag`
  /// it takes a census of all tags instead of keeping one's reads.
  void begin(Time start, Epc tag);

  const Census& census() const { return census_; }
  Outcome outcomeSince(Time time) const;

  /// True when all that `reader` heard up to `time` has arrived.
  bool hasCaughtUp(ReaderId reader, Time time) const;

  /// The last time that each reader or antenna went down after it had been up.
  const std::map<std::string, Health>& losses() const { return losses_; }

  void onReads(std::span<const Read> reads) override;
  void onObservation(const Observation& observation) override;
  void onProgress(ReaderId reader, Time progress) override { progress_[reader] = progress; }
  void advanceTo(Time /*now*/) override {}

 private:
  Time start_ = kNever;
  Epc tag_;
  Census census_;
  std::deque<Read> reads_;
  std::deque<Input> inputs_;
  std::map<ReaderId, Time> progress_;
  std::map<std::string, bool> is_up_;
  std::map<std::string, Health> losses_;
};

}  // namespace edge::commission
