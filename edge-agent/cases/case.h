#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "edge-agent/cases/inputs.h"
#include "edge-agent/cases/pattern.h"
#include "edge-agent/cases/subjects.h"

namespace edge::cases {

/// One line of `expect` or `forbid`.
struct Expectation {
  Location where;
  Subject subject;
  Pattern pattern;
  /// How many results must match: 0 when it is forbidden, and nothing for one or more.
  std::optional<std::size_t> exactly;
};

/// A fault while running that a case means to cause, by a part of its message.
struct ExpectedProblem {
  Location where;
  std::string fragment;
};

/// One `[[case]]`, checked against a site.
struct Case {
  std::string name;
  Location where;
  Notation notation;
  /// In order of time, and never empty.
  std::vector<Given> given;
  /// Time runs to here, or until nothing is pending.
  Time until = kNever;
  /// The latest time that any line names.
  Time latest = kLongAgo;
  std::vector<Expectation> expectations;
  std::vector<ExpectedProblem> problems;

  Time begins() const { return std::min(notation.start, given.front().time); }
};

/// The cases of one file. Throws Error, pointing at the first thing that the site does not have.
std::vector<Case> readCases(const std::shared_ptr<const Source>& file, const Subjects& subjects);

}  // namespace edge::cases
