#pragma once

#include "readers/simulator/simulation.h"

namespace edge::readers::simulator {

/// All the ticks of a simulation as one, with the time of the last.
using Outcome = Tick;

inline Outcome outcomeOf(Simulation& simulation) {
  const auto append = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  Outcome outcome;
  while (const Tick* tick = simulation.next()) {
    outcome.time = tick->time;
    append(outcome.reads, tick->reads);
    append(outcome.inputs, tick->inputs);
    append(outcome.contents, tick->contents);
    append(outcome.facts, tick->facts);
  }
  return outcome;
}

inline Outcome outcomeOf(const Simulation::Options& options) {
  Simulation simulation(options);
  return outcomeOf(simulation);
}

}  // namespace edge::readers::simulator
