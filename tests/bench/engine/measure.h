#pragma once

#include <cstdint>
#include <optional>

#include "core/emit.h"
#include "tests/bench/engine/queries.h"

namespace edge::bench {

/// Of one run, or the medians of several.
struct NoTargets final : EmitTargets {
  std::unique_ptr<Emitter> bind(const EmitClause& clause) override {
    throw Error(clause.where, "the benchmark emits nothing");
  }
};

struct Measurement {
  std::uint64_t rows = 0;
  double events_per_second = 0;
  /// To parse, check and plan the rules. It is no part of the rate.
  double load_seconds = 0;
};

/// Each run has a new engine, and goes on until nothing is pending. These throw Error when two
/// runs differ in their rows.
Measurement measureEngine(const Query& query, const Workload& workload, int runs);
Measurement measureLoop(const Query& query, const Workload& workload, int runs);

/// Runs EsperDriver.java over the uniform workload. Nothing when $ESPER_CLASSPATH is not set.
std::optional<Measurement> measureEsper(const Query& query, std::size_t events, int runs);

}  // namespace edge::bench
