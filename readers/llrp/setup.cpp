#include "readers/llrp/setup.h"

#include "core/log.h"

namespace edge::readers::llrp {
namespace {

/// Giving up costs little, as the requests that follow are still served in order.
constexpr Duration kWaitForAnswer = 2s;
constexpr Duration kWaitAfterFailure = 10s;
/// Not zero, so that a reader that stops at once each time is not hammered.
constexpr Duration kWaitAfterStop = 500ms;

}  // namespace

Setup::Setup(const Options& options, Exchange& exchange, Reporter& reporter, Time connected)
    : options_(options),
      exchange_(exchange),
      reporter_(reporter),
      deadline_(connected + kWaitForAnswer) {}

void Setup::onGreeting(Time now) {
  if (!hasBegun()) goOnFrom(Step::kCapabilities, now);
}

void Setup::onCapabilities(Capabilities capabilities, Time now) {
  const bool came_late = !capabilities_ && step_ > Step::kAddRoSpec;
  capabilities_ = std::move(capabilities);
  if (came_late && (!options_.powers.empty() || options_.channel)) retryAt(now);
}

void Setup::onRoSpecEvent(bool started, Time now) {
  // An end without a start is that of the ROSpec that we deleted.
  if (!started && inventory_runs_ && step_ == Step::kDone) {
    reporter_.warn(now, "it stopped reading by itself; starting it again");
    retryAt(now + kWaitAfterStop);
  }
  inventory_runs_ = started;
}

void Setup::advanceTo(Time now) {
  if (now < deadline_) return;
  if (step_ == Step::kWaitingToRetry) return goOnFrom(Step::kDeleteRoSpecs, now);
  if (hasBegun()) waits_for_answers_ = false;
  goOnFrom(after(step_), now);
}

void Setup::goOnFrom(Step step, Time now) {
  for (step_ = step; step_ != Step::kDone; step_ = after(step_)) {
    if (step_ == Step::kAddRoSpec && !optionsFit(now)) return;
    // A reader may have been told to hold everything back after a reconnection.
    if (step_ == Step::kEnableRoSpec) exchange_.tell(MessageType::kEnableEventsAndReports);
    const std::optional<Request> request = requestFor(step_);
    if (!request) continue;
    exchange_.ask(*request, [this, asked = step_, round = round_](const auto& refusal, Time at) {
      if (round == round_) onAnswer(asked, refusal, at);
    });
    if (waits_for_answers_) {
      deadline_ = now + kWaitForAnswer;
      return;
    }
  }
  deadline_ = kNever;
}

std::optional<Request> Setup::requestFor(Step step) const {
  const Capabilities reader = capabilities_.value_or(Capabilities());
  switch (step) {
    case Step::kCapabilities:
      return request::getCapabilities();
    case Step::kExtensions:
      if (reader.vendor != impinj::kVendor || !options_.extensions) return std::nullopt;
      return request::enableImpinjExtensions();
    case Step::kReset:
      return request::resetConfig();
    case Step::kKeepalive:
      return request::setKeepalive(options_.keepalive);
    case Step::kEvents:
      return request::enableEvents();
    case Step::kInputs:
      return reader.inputs == 0 ? std::optional<Request>() : request::enableInputs(reader.inputs);
    case Step::kInputStates:
      if (reader.inputs == 0) return std::nullopt;
      return request::getConfig(ConfigPart::kGpiStates);
    case Step::kAntennaStates:
      return request::getConfig(ConfigPart::kAntennaProperties);
    case Step::kDeleteAccessSpecs:
      return request::deleteAccessSpecs();
    case Step::kDeleteRoSpecs:
      return request::deleteRoSpecs();
    case Step::kAddRoSpec:
      return request::addRoSpec(options_, reader, impinj_extensions_);
    case Step::kEnableRoSpec:
      return request::enableRoSpec();
    case Step::kStartRoSpec:
      return request::startRoSpec();
    default:
      return std::nullopt;
  }
}

bool Setup::optionsFit(Time now) {
  const Capabilities reader = capabilities_.value_or(Capabilities());
  if (const auto conflict = options_.conflictWith(reader)) {
    fail(*conflict, now);
    return false;
  }
  if (reader.powers.empty() && (!options_.powers.empty() || options_.channel)) {
    reporter_.warn(now, "it has not told its power levels, so it keeps its own power and channel");
  }
  if (options_.tid && !impinj_extensions_) {
    reporter_.warn(now, "'tid' has no effect: it needs Impinj's extensions");
  }
  return true;
}

void Setup::onAnswer(Step step, const Exchange::Refusal& refusal, Time now) {
  if (step == Step::kExtensions) impinj_extensions_ = !refusal;
  if (refusal && step == Step::kAddRoSpec && impinj_extensions_) {
    reporter_.warn(now, *refusal + "; trying without Impinj's extensions");
    impinj_extensions_ = false;
    return retryAt(now);
  }
  if (refusal && step >= Step::kAddRoSpec) return fail(*refusal, now);

  if (refusal && (step == Step::kEvents || step == Step::kInputs)) {
    reporter_.warn(now, *refusal);
  } else if (refusal) {
    // Routine: some refuse to delete when there is nothing to delete, and pings replace keepalives.
    log::debug("reader {}: {}", reporter_.name(), *refusal);
  }
  if (step == Step::kStartRoSpec) reporter_.setState(now, Health::kUp);
  if (step == step_) goOnFrom(after(step), now);
}

void Setup::retryAt(Time time) {
  step_ = Step::kWaitingToRetry;
  deadline_ = time;
  inventory_runs_ = false;
  ++round_;
}

void Setup::fail(const std::string& reason, Time now) {
  reporter_.setState(now, Health::kDown, reason);
  retryAt(now + kWaitAfterFailure);
}

}  // namespace edge::readers::llrp
