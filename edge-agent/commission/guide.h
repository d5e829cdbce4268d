#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>

#include "edge-agent/commission/listener.h"
#include "edge-agent/commission/plan.h"
#include "edge-agent/commission/terminal.h"
#include "edge-agent/live/intake.h"

namespace edge::commission {

/// Takes a person through a plan, with the site's live readers.
class Guide {
 public:
  struct Options {
    /// Empty to find it by having it held up.
    Epc tag;
    /// Each step with the tag ends by itself after this long.
    std::optional<Duration> pace;
  };

  /// Throws Error, and does no I/O. `plan` outlives it.
  Guide(const Site& site, const Plan& plan, Options options, std::stop_token stop);
  /// Leaves every output in its safe state, however run() ended.
  ~Guide() { makeOutputsSafe(); }

  /// Returns early, with what has been done, at a stop or when the person quits.
  Notes run();

 private:
  enum class Answer : std::uint8_t { kDone, kYes, kNo, kSkip, kBack, kQuit };

  void connect();
  /// False when the test is to end.
  bool prepareTag();
  bool takeSteps();
  Answer measure(const Step& step, Outcome& outcome);
  Answer flash(const Lamp& lamp, Outcome& outcome);

  /// Until Enter, or until the pace is up.
  Answer instruct(const std::string& instruction);
  /// Until yes or no, however long that takes.
  Answer ask(const std::string& question, const std::function<void()>& meanwhile);
  Answer awaitAnswer(bool is_question, const std::function<void()>& meanwhile);
  /// Takes in reports until `is_over`, or the deadline. False at a stop.
  bool listenUntil(Time deadline, const std::function<bool()>& is_over);
  void catchUp();

  bool isUp(ReaderId reader) const;
  /// One that the step needs, and that has not been up all the time since `start`.
  std::optional<ReaderId> missingReader(const Step& step, Time start) const;
  void makeOutputsSafe();
  void noteHealth();

  const Plan& plan_;
  Options options_;
  std::stop_token stop_;
  Terminal terminal_;
  Counters counters_;
  Listener listener_;
  Intake intake_;
  Notes notes_;
};

}  // namespace edge::commission
