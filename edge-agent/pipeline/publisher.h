#pragma once

#include <cstdint>
#include <string>

#include "core/calendar.h"
#include "core/catalog.h"
#include "core/counters.h"
#include "core/event.h"
#include "core/message.h"
#include "edge-agent/pipeline/results.h"

namespace edge {

/// Where every message leaves the pipeline, and gets its id. As an EventSink it forwards streams.
class Publisher final : public EventSink {
 public:
  struct Origin {
    std::string agent_id;
    /// Drawn at each start, so that a cloned or wiped gateway never repeats an id.
    std::string run_id;
  };

  Publisher(Origin origin, const Catalog& catalog, const Calendar& calendar, Results& results,
            Counters& counters);

  const std::string& agentId() const { return origin_.agent_id; }
  const Calendar& calendar() const { return calendar_; }

  /// A `urn:uuid:` derived from the origin and a sequence number.
  std::string nextId();

  void publish(Time time, Message message);

  void onEvent(const Event& event) override;

 private:
  Origin origin_;
  const Catalog& catalog_;
  const Calendar& calendar_;
  Results& results_;
  Counter& epcis_events_;
  Counter& alerts_;
  Counter& forwarded_;
  Counter& invalid_;
  std::uint64_t ids_issued_ = 0;
  /// Numbered apart from the ids, so that a receiver can see a gap.
  std::uint64_t forward_sequence_ = 0;
};

}  // namespace edge
