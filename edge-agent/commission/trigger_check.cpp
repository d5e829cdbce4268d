#include <fmt/core.h>

#include <algorithm>

#include "edge-agent/commission/diagnosis.h"

namespace edge::commission {
namespace {

/// Two legs, two arms and what they carry break a beam fewer times than this.
constexpr std::size_t kMostPulses = 6;

std::vector<bool> changesOf(Port port, const Outcome& outcome) {
  std::vector<bool> states;
  for (const Input& input : outcome.inputs) {
    if (Port{input.reader, input.port} == port) states.push_back(input.state);
  }
  return states;
}

/// An input that changed in every one of the walks.
std::optional<Port> inputThatFollowed(const std::vector<Done>& walks) {
  for (const Input& input : walks.front().outcome->inputs) {
    const Port port{input.reader, input.port};
    const auto changed = [&](const Done& walk) { return !changesOf(port, *walk.outcome).empty(); };
    if (std::ranges::all_of(walks, changed)) return port;
  }
  return std::nullopt;
}

/// Nothing when the trigger is sound.
std::optional<Finding> judgeTrigger(const Plan& plan, const cleaning::PortalSpec& portal,
                                    Port trigger, const std::vector<Done>& walks) {
  using enum Finding::Severity;
  const std::string subject =
      fmt::format("The trigger {} of {}", plan.nameOf(trigger), plan.nameOf(portal.place));
  const std::string table = plan.tableOf(portal.place);
  std::size_t missed = 0;
  std::size_t most_changes = 0;
  bool is_inverted = true;
  bool is_stuck = false;
  for (const Done& walk : walks) {
    const std::vector<bool> states = changesOf(trigger, *walk.outcome);
    if (states.empty()) {
      ++missed;
      continue;
    }
    most_changes = std::max(most_changes, states.size());
    // The beam is clear before a walk and after it.
    is_inverted &= states.front() != portal.trigger_state && states.back() == portal.trigger_state;
    is_stuck |= states.front() == states.back();
  }

  if (missed == walks.size()) {
    if (const auto other = inputThatFollowed(walks)) {
      return Finding{kFault,
                     fmt::format("{} did not change, but {} did.", subject, plan.nameOf(*other)),
                     fmt::format("Move the photocell's wire. Or write trigger = \"{}\" under {}.",
                                 plan.nameOf(*other), table)};
    }
    return Finding{kFault, subject + " did not change.",
                   "Check the photocell's supply, its aim at the reflector, and its wire. "
                   "`edge-agent probe` shows each change of an input."};
  }
  if (is_inverted) {
    return Finding{kFault, subject + " is the wrong way round.",
                   fmt::format("Under {} write trigger_state = {}.", table, !portal.trigger_state)};
  }
  if (is_stuck) {
    return Finding{kFault, subject + " did not change back after a walk.",
                   "Clear the beam and realign the photocell. Switch off any latch that it has."};
  }
  if (missed > 0) {
    return Finding{kFault, subject + " missed a walk.",
                   "Mount the photocell where every load breaks its beam."};
  }
  if (most_changes > 2 * kMostPulses) {
    return Finding{kWarning, fmt::format("{} changed {} times in one walk.", subject, most_changes),
                   "Realign the photocell, or give it an off-delay."};
  }
  return std::nullopt;
}

}  // namespace

void checkTriggers(const Plan& plan, const Notes& notes, Diagnosis& diagnosis) {
  for (const cleaning::PortalSpec& portal : plan.layout.portals()) {
    const std::vector<Done> walks = stepsDone(plan, notes, Step::Kind::kWalk, portal.place);
    if (!portal.trigger || walks.empty()) continue;
    auto finding = judgeTrigger(plan, portal, *portal.trigger, walks);
    if (!finding) continue;
    if (finding->severity == Finding::Severity::kFault) diagnosis.miswired.insert(portal.place);
    diagnosis.findings.push_back(std::move(*finding));
  }
}

}  // namespace edge::commission
