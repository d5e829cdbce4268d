#pragma once

#include <cstdint>
#include <string>

#include "core/calendar.h"
#include "core/counters.h"
#include "core/event.h"
#include "core/message.h"
#include "core/schema.h"
#include "edge-agent/pipeline/results.h"

namespace edge {

/// Where every message leaves the pipeline, and gets its id.
class Publisher {
 public:
  struct Origin {
    std::string agent_id;
    /// Drawn at each start, so that a cloned or wiped gateway never repeats an id.
    std::string run_id;
  };

  Publisher(Origin origin, const Calendar& calendar, Results& results, Counters& counters);

  const std::string& agentId() const { return origin_.agent_id; }
  const Calendar& calendar() const { return calendar_; }

  /// A `urn:uuid:` derived from the origin and a sequence number.
  std::string nextId();

  void publish(Time time, Message message);

  void forward(const Event& event, const Schema& schema);

  /// The `seq` of the last line that was forwarded. It goes on through restarts.
  std::uint64_t forwardSequence() const { return forward_sequence_; }
  void resumeForwardingAfter(std::uint64_t seq) { forward_sequence_ = seq; }

  /// While history is gone through again, emitters send nothing and switch nothing.
  bool isMuted() const { return muted_; }
  void setMuted(bool muted) { muted_ = muted; }

 private:
  Origin origin_;
  const Calendar& calendar_;
  Results& results_;
  Counter& epcis_events_;
  Counter& alerts_;
  Counter& forwarded_;
  Counter& invalid_;
  bool muted_ = false;
  std::uint64_t ids_issued_ = 0;
  /// Numbered apart from the ids, so that a receiver can see a gap.
  std::uint64_t forward_sequence_ = 0;
};

}  // namespace edge
