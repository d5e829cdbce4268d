#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "edge-agent/commission/notes.h"
#include "edge-agent/commission/plan.h"

namespace edge::commission {

struct Finding {
  /// A fault gives wrong or missing events; a warning may on a bad day.
  enum class Severity : std::uint8_t { kFault, kWarning };

  Severity severity = Severity::kFault;
  /// Whole sentences: what is wrong, and what to change.
  std::string what;
  std::string remedy;
};

/// How well a zone or portal heard the tag, in the worst of its steps.
struct Coverage {
  PlaceId place{};
  Decibels strength = 0;
  /// How much weaker the tag could have been.
  Decibels margin = 0;
  /// The other place that came nearest to hearing it as well, and by how much it fell short.
  PlaceId rival = PlaceId::kNowhere;
  std::optional<Decibels> lead;
};

struct Diagnosis {
  void fault(std::string what, std::string remedy) {
    findings.push_back({Finding::Severity::kFault, std::move(what), std::move(remedy)});
  }
  void warn(std::string what, std::string remedy) {
    findings.push_back({Finding::Severity::kWarning, std::move(what), std::move(remedy)});
  }
  std::size_t count(Finding::Severity severity) const;

  /// Faults first.
  std::vector<Finding> findings;
  std::vector<Coverage> coverage;
  /// The places with a fault in an antenna or trigger. What only follows from it is not told.
  std::set<PlaceId> miswired;
};

Diagnosis diagnose(const Plan& plan, const Notes& notes);

/// Its parts, in the order in which they run.
void checkAntennas(const Plan& plan, const Notes& notes, Diagnosis& diagnosis);
void checkTriggers(const Plan& plan, const Notes& notes, Diagnosis& diagnosis);
void checkPlaces(const Plan& plan, const Notes& notes, Diagnosis& diagnosis);

/// A step that was done.
struct Done {
  const Step* step;
  const Outcome* outcome;
};
/// Those of one kind, at one place or at all.
std::vector<Done> stepsDone(const Plan& plan, const Notes& notes, Step::Kind kind,
                            std::optional<PlaceId> place = std::nullopt);

}  // namespace edge::commission
