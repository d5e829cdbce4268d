#include "edge-agent/commission/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

namespace edge::commission {
namespace {

void checkReaders(const Plan& plan, const Notes& notes, Diagnosis& diagnosis) {
  for (const ReaderId reader : plan.readersInUse()) {
    const std::string& name = plan.readers[reader];
    if (const auto down = notes.down.find(name); down != notes.down.end()) {
      diagnosis.fault(fmt::format("The reader {} is down: {}.", name, down->second),
                      "Check its power, network and address. Stop the agent and any other client, "
                      "as a reader takes one at a time.");
    } else if (const auto lost = notes.lost.find(name); lost != notes.lost.end()) {
      diagnosis.warn(fmt::format("The reader {} was lost for a while: {}.", name, lost->second),
                     "Unless you unplugged it, check its power supply and network cable.");
    }
  }
}

void checkLamps(const Plan& plan, const Notes& notes, Diagnosis& diagnosis) {
  for (const auto& [step, outcome] : stepsDone(plan, notes, Step::Kind::kFlash)) {
    const Lamp& lamp = plan.lamps[step->subject];
    const std::string port = plan.nameOf(lamp.port);
    if (!outcome->flashed) {
      diagnosis.fault(
          fmt::format("The output {} did not follow port {}.", lamp.name, port),
          fmt::format("If another one did, swap their wires or their ports under [outputs]. "
                      "Otherwise check its supply, and its wire to output {} of {}.",
                      lamp.port.number, plan.readers[lamp.port.reader]));
    } else if (!outcome->looked_safe) {
      diagnosis.fault(fmt::format("The output {} is {} when it should be {}.", lamp.name,
                                  lamp.safe_on ? "off" : "on", lamp.safe_on ? "on" : "off"),
                      fmt::format("Under [outputs.{}] write active_low = {}.", lamp.name,
                                  lamp.safe_on == lamp.safe_level));
    }
  }
}

}  // namespace

std::size_t Diagnosis::count(Finding::Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count(findings, severity, &Finding::severity));
}

std::vector<Done> stepsDone(const Plan& plan, const Notes& notes, Step::Kind kind,
                            std::optional<PlaceId> place) {
  std::vector<Done> done;
  for (std::size_t index = 0; index < notes.outcomes.size(); ++index) {
    const Step& step = plan.steps[index];
    const std::optional<Outcome>& outcome = notes.outcomes[index];
    if (outcome && step.kind == kind && step.place == place.value_or(step.place)) {
      done.push_back({&step, &*outcome});
    }
  }
  return done;
}

Diagnosis diagnose(const Plan& plan, const Notes& notes) {
  Diagnosis diagnosis;
  checkReaders(plan, notes, diagnosis);
  checkAntennas(plan, notes, diagnosis);
  checkTriggers(plan, notes, diagnosis);
  checkPlaces(plan, notes, diagnosis);
  checkLamps(plan, notes, diagnosis);
  std::ranges::stable_sort(diagnosis.findings, {}, &Finding::severity);
  return diagnosis;
}

}  // namespace edge::commission
