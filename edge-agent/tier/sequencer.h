#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "edge-agent/tier/protocol.h"
#include "edge-agent/tier/taken_lines.h"

namespace edge::tier {

/// How far a gateway's events have been taken. It is stored.
struct Position {
  /// "" until the gateway has been heard.
  std::string run{};
  Sequence seq = 0;
  /// The run that sent line `seq`, or "" if that line never came.
  std::string line_run{};
  /// Of the last event, by the gateway's clock.
  Time time;

  bool operator==(const Position&) const = default;
  static void archive(auto& self, auto& archive) {
    archive(self.run, self.seq, self.line_run, self.time);
  }
};

/// Puts one gateway's lines back in their order: it drops repeats, notices gaps and asks for what
/// is missing. It does no I/O and reads no clock.
class Sequencer {
 public:
  /// One thing that is next in order, and where the gateway then stands.
  struct Step {
    Position position;
    /// By the gateway's clock.
    Time time;
    /// Nothing for a heartbeat, or for what was passed over.
    std::optional<Line> line{};
    /// How many events before it will never come.
    std::uint64_t lost = 0;
    /// The gateway has started anew since the step before.
    bool restarted = false;
    /// Only for a heartbeat.
    std::optional<std::vector<std::string>> devices_down{};
  };

  /// Beyond `room` lines, here and in those that `held` counts, more are asked for again later.
  Sequencer(Position position, TakenLines taken, std::size_t room)
      : position_(std::move(position)), taken_(std::move(taken)), room_(room) {}

  /// `held` is how many steps the caller has taken and not yet used. Gives the number of repeats.
  std::size_t take(Notice notice, Time now, std::size_t held);

  /// What should be asked of the gateway now. It may give up on a gap instead.
  std::optional<Request> request(Time now, std::size_t held);

  /// Requests may have been lost on the way, through no fault of the gateway.
  void forgetRequests() { unanswered_ = 0; }

  std::deque<Step> takeSteps() { return std::exchange(steps_, {}); }

 private:
  bool takeLine(Line line, std::size_t held);
  void takeHeartbeat(Heartbeat heartbeat);
  std::size_t takeAnswer(Answer answer);
  void checkRunOfLine(Sequence seq, const std::string& run);
  void recount(const std::string& run);
  Sequence highestWaiting() const;
  /// Passes on all that waits up to `last`, whatever is missing before it.
  void passOver(Sequence last, bool counts_as_lost);
  void passOnWhatFollows();
  void passOn(Line line);
  /// A step to where `position_` now stands, in `run`.
  Step& addStep(const std::string& run, Time time);

  Position position_;
  TakenLines taken_;
  /// Its last heartbeat can still be on the way.
  std::string former_run_;
  std::size_t room_;
  std::deque<Step> steps_;
  /// Those that came before their turn.
  std::map<Sequence, Line> early_;
  /// The first and the latest heartbeat that is ahead of the lines.
  std::deque<Heartbeat> heartbeats_;
  Sequence highest_ = 0;

  Time next_request_ = kLongAgo;
  bool is_heard_since_request_ = false;
  int unanswered_ = 0;
};

}  // namespace edge::tier
