#include "edge-agent/commission/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "edge-agent/commission/hearing.h"
#include "edge-agent/commission/rehearsal.h"
#include "edge-agent/version.h"
#include "edge-agent/wording.h"

namespace edge::commission {
namespace {

std::size_t countDone(const Notes& notes) {
  return static_cast<std::size_t>(
      std::ranges::count_if(notes.outcomes, [](const auto& it) { return it.has_value(); }));
}

std::string resultLine(const Plan& plan, const Notes& notes, const Diagnosis& diagnosis) {
  const std::size_t faults = diagnosis.count(Finding::Severity::kFault);
  const char* result = hasPassed(notes, diagnosis) ? "PASSED"
                       : faults > 0                ? "FAILED"
                                                   : "INCOMPLETE";
  return fmt::format("{}: {}, {}, {} of {} done\n", result, counted(faults, "fault"),
                     counted(diagnosis.count(Finding::Severity::kWarning), "warning"),
                     countDone(notes), counted(plan.steps.size(), "step"));
}

std::string coverageTable(const Plan& plan, const std::vector<Coverage>& places) {
  std::size_t width = std::string_view("Place").size();
  for (const Coverage& it : places) width = std::max(width, plan.nameOf(it.place).size());
  std::string text = fmt::format("\n{:<{}}  Heard at  Margin  Cross reads\n", "Place", width);
  for (const Coverage& it : places) {
    const std::string rival =
        it.lead ? fmt::format("{}, {:.0f} dB {}", plan.nameOf(it.rival), std::abs(*it.lead),
                              *it.lead < 0 ? "stronger" : "weaker")
                : "none";
    text += fmt::format("{:<{}}  {:>4.0f} dBm  {:>3.0f} dB  {}\n", plan.nameOf(it.place), width,
                        it.strength, it.margin, rival);
  }
  return text;
}

std::string describeWalk(const Plan& plan, const Step& step, const Outcome& walk) {
  std::string text = describeHearing(plan, walk.reads, peakHearing(walk.reads));
  if (const auto trigger = plan.layout.portal(step.place).trigger) {
    const auto changes = std::ranges::count_if(walk.inputs, [&](const Input& input) {
      return Port{input.reader, input.port} == *trigger;
    });
    text += "; " + counted(static_cast<std::size_t>(changes), "trigger change");
  }
  return text + "; " + describePasses(plan, rehearse(plan, walk));
}

}  // namespace

std::string describeOutcome(const Plan& plan, const Step& step, const Outcome& outcome) {
  if (step.kind == Step::Kind::kWalk) return describeWalk(plan, step, outcome);
  if (step.kind == Step::Kind::kFlash) {
    return fmt::format("seen {}in its safe state, and {}to flash",
                       outcome.looked_safe ? "" : "not ", outcome.flashed ? "" : "not ");
  }
  return describeHearing(plan, outcome.reads, medianHearing(outcome.reads));
}

bool hasPassed(const Notes& notes, const Diagnosis& diagnosis) {
  return notes.finished && countDone(notes) > 0 && diagnosis.count(Finding::Severity::kFault) == 0;
}

std::string summaryOf(const Plan& plan, const Notes& notes, const Diagnosis& diagnosis) {
  std::string text = resultLine(plan, notes, diagnosis);
  for (const Finding& finding : diagnosis.findings) {
    const bool is_fault = finding.severity == Finding::Severity::kFault;
    text += fmt::format("\n{:<9}{}\n{:<9}{}\n", is_fault ? "Fault" : "Warning", finding.what, "",
                        finding.remedy);
  }
  if (!diagnosis.coverage.empty()) text += coverageTable(plan, diagnosis.coverage);
  return text;
}

std::string reportOf(const Site& site, Time utc, const Plan& plan, const Notes& notes,
                     const Diagnosis& diagnosis) {
  std::string text = fmt::format(
      "Walk test of {}\n\nDate      {}\nSite      {}\nProgram   edge-agent {}\nTest tag  {}\n\n",
      site.agent_id, formatTime(utc), site.hash, kVersion,
      notes.tag.empty() ? "none" : notes.tag.text());
  text += summaryOf(plan, notes, diagnosis) + "\nSteps\n";
  for (std::size_t index = 0; index < plan.steps.size(); ++index) {
    const Step& step = plan.steps[index];
    const std::optional<Outcome>& outcome = notes.outcomes[index];
    text += fmt::format("{:>3}  {}: {}\n", index + 1, step.title,
                        outcome ? describeOutcome(plan, step, *outcome) : "not done");
  }
  return text;
}

}  // namespace edge::commission
