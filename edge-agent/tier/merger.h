#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/counters.h"
#include "edge-agent/pipeline/pipeline.h"
#include "edge-agent/tier/sequencer.h"

namespace edge::tier {

/// Feeds a pipeline the events of many gateways in order of time, then of agent id. It holds the
/// pipeline's present back to where all of them are known to be complete, but waits for none that
/// trails by more than `max_lag`. It does no I/O and reads no clock.
///
/// Positions are the pipeline's bookmarks, so they are committed with the events that they count.
class Merger {
 public:
  struct Context {
    Pipeline& pipeline;
    Counters& counters;
    ProblemSink problems;
    std::function<void(const std::string& agent, const Request&)> ask;
  };

  struct GatewayState {
    Sequence seq = 0;
    /// Up to when it is known to be complete, on the timeline.
    Time progress;
  };

  /// For a pipeline that has started. `agents` are sorted. All that `context` names outlives it.
  Merger(const std::vector<std::string>& agents, Duration max_lag, Context context, Time now);

  /// `gateway` is a position in `agents`.
  void take(std::size_t gateway, Notice notice, Time now);

  /// While nothing can be heard, no gateway is blamed for it. Afterwards each is waited for as long
  /// as it gains ground.
  void setConnected(bool connected, Time now);

  /// Passes on what is complete, and asks for what is missing.
  void advanceTo(Time now);

  std::map<std::string, GatewayState> states() const;
  /// The latest of each gateway that has any.
  const std::map<std::string, Health>& health() const { return health_; }

 private:
  /// What is kept of a gateway through a restart.
  struct Bookmark {
    Position position;
    TakenLines taken{};
    /// Its own devices that are down.
    std::set<std::string> down{};
    /// Why else nothing can be concluded from its silence, until its next heartbeat; or "".
    std::string doubt{};

    static void archive(auto& self, auto& archive) {
      archive(self.position, self.taken, self.down, self.doubt);
    }
  };

  struct Turn {
    /// On the timeline.
    Time time;
    std::optional<Sequencer::Step> step{};
    /// Without a step: the next Bookmark::doubt.
    std::string doubt{};
  };

  struct Gateway {
    std::string agent;
    Bookmark bookmark;
    Sequencer sequencer;
    std::deque<Turn> turns{};
    Time progress;
    /// These two tell whether it is still catching up.
    Time last_gain;
    Duration least_lag{};
    bool is_catching_up = true;
    bool is_beyond_lag = false;
    bool bookmark_changed = false;
  };

  /// How many turns count against its room.
  std::size_t heldOf(const Gateway& gateway) const;
  void queueSteps(Gateway& gateway, Time now);
  void judgeLag(Gateway& gateway, Time now) const;
  void takeTurn(Gateway& gateway, Turn turn);
  void pushLine(Gateway& gateway, const Line& line, Time time);
  void reportHealth(Gateway& gateway, Time time);

  Context context_;
  Duration max_lag_;
  Counter& events_;
  Counter& late_;
  Counter& repeats_;
  Counter& lost_;
  Counter& misfits_;
  Counter& requests_;
  std::vector<Gateway> gateways_;
  std::map<std::string, Health> health_;
  bool is_connected_ = true;
};

}  // namespace edge::tier
