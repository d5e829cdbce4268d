#pragma once

#include <optional>
#include <string>

#include "readers/llrp/capabilities.h"
#include "readers/llrp/exchange.h"
#include "readers/llrp/options.h"
#include "readers/reporter.h"

namespace edge::readers::llrp {

/// Takes a reader from whatever state it was left in to reading, one request at a time.
///
/// Nothing here ends the connection, so the reads of a peer that answers oddly still arrive. When
/// an answer does not come, the remaining requests go out without waiting. When the reader cannot
/// be made to read, it is reported as down, and tried again later.
class Setup {
 public:
  /// Everything referred to outlives this.
  Setup(const Options& options, Exchange& exchange, Reporter& reporter, Time connected);

  /// The reader has spoken, so we may.
  void onGreeting(Time now);
  void onCapabilities(Capabilities capabilities, Time now);
  void onRoSpecEvent(bool started, Time now);

  /// Sends nothing more.
  void cancel() { retryAt(kNever); }

  /// Does what is due by now.
  void advanceTo(Time now);
  Time deadline() const { return deadline_; }

  bool hasBegun() const { return step_ != Step::kGreeting; }
  /// True when the reset, which would undo them, is behind us.
  bool acceptsOutputs() const { return step_ > Step::kReset; }
  const std::optional<Capabilities>& capabilities() const { return capabilities_; }

 private:
  enum class Step {
    kGreeting,
    kCapabilities,
    kExtensions,
    kReset,
    kKeepalive,
    kEvents,
    kInputs,
    kInputStates,
    kAntennaStates,
    kDeleteAccessSpecs,
    kDeleteRoSpecs,
    kAddRoSpec,
    kEnableRoSpec,
    kStartRoSpec,
    kDone,
    kWaitingToRetry,
  };

  static Step after(Step step) { return static_cast<Step>(static_cast<int>(step) + 1); }

  void goOnFrom(Step step, Time now);
  std::optional<Request> requestFor(Step step) const;
  bool optionsFit(Time now);
  void onAnswer(Step step, const Exchange::Refusal& refusal, Time now);
  void retryAt(Time time);
  void fail(const std::string& reason, Time now);

  const Options& options_;
  Exchange& exchange_;
  Reporter& reporter_;
  std::optional<Capabilities> capabilities_;

  Step step_ = Step::kGreeting;
  Time deadline_;
  /// Counts the tries, so that late answers from an earlier one are ignored.
  int round_ = 0;
  bool waits_for_answers_ = true;
  bool impinj_extensions_ = false;
  bool inventory_runs_ = false;
};

}  // namespace edge::readers::llrp
