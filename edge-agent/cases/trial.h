#pragma once

#include <map>
#include <string>
#include <vector>

#include "edge-agent/cases/case.h"
#include "edge-agent/config/site.h"

namespace edge::cases {

/// What came of running a case.
struct Outcome {
  /// Objects that have a `time`, in the order they came. Of streams, only those the case names.
  std::map<Subject, std::vector<Value>> results;
  std::vector<std::string> problems;
};

/// Runs a case through a fresh pipeline, in virtual time. Nothing is down unless the case says so,
/// so the silence after its last input is real. With `trace` it prints each input, every rule's
/// rows and all that would leave the agent. Throws Error for an input that the site refuses.
Outcome runCase(const Case& test, const Site& site, bool trace);

}  // namespace edge::cases
