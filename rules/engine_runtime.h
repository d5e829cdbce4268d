#pragma once

#include <string>
#include <vector>

#include "rules/engine.h"
#include "rules/workers/crew.h"

namespace edge::rules {

/// What an Engine is made of. Only the engine's own files include this.
class Engine::Runtime {
 public:
  Runtime(std::span<const std::shared_ptr<const Source>> files, Context& context);

  void advanceTo(Time now) {
    if (crew.now() == kLongAgo && now > kLongAgo) [[unlikely]]
      begin(now);
    crew.advanceTo(now);
  }

  /// For its first present. Clocks that are not running yet start.
  void begin(Time now);

  const std::string& nameOf(const RunningRule& rule) const {
    return catalog[rule.plan().stream].name;
  }
  /// Throws Error when there is none.
  RunningRule& ruleNamed(std::string_view name) const;

  /// For what is done only to rules that are not spread. Throws Error if they are.
  workers::Strand& onlyStrand() const;

  const Catalog& catalog;
  const std::vector<std::string> places;
  std::string draft_name;
  const plan::Program program;
  const std::vector<std::string> warnings;
  /// Why the rules cannot be spread; "" if they can.
  const std::string why_not_spread;
  workers::Emitters emitters;
  workers::Crew crew;
  /// It knows nothing of what came before.
  Time began = kLongAgo;
};

}  // namespace edge::rules
