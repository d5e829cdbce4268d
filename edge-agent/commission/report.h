#pragma once

#include <string>

#include "edge-agent/commission/diagnosis.h"

namespace edge::commission {

/// One line on what was measured in a step.
std::string describeOutcome(const Plan& plan, const Step& step, const Outcome& outcome);

/// The result, the findings and the margins, as plain text.
std::string summaryOf(const Plan& plan, const Notes& notes, const Diagnosis& diagnosis);

/// What is saved: which site was tested and when, the summary, and each step. `utc` is the date.
std::string reportOf(const Site& site, Time utc, const Plan& plan, const Notes& notes,
                     const Diagnosis& diagnosis);

/// True when the test ran to its end, and some step was done, and no fault was found.
bool hasPassed(const Notes& notes, const Diagnosis& diagnosis);

}  // namespace edge::commission
