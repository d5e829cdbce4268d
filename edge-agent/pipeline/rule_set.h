#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "edge-agent/config/site.h"
#include "edge-agent/pipeline/journal.h"
#include "edge-agent/pipeline/outputs.h"
#include "edge-agent/pipeline/site_targets.h"
#include "rules/engine.h"
#include "transport/epcis/event_builder.h"

namespace edge {

/// For RuleSet::Options. No result depends on it.
inline std::chrono::nanoseconds readStopwatch() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

/// One version of a site's rules, with all that they emit to. A reload makes a new one.
class RuleSet final : private EventSink {
 public:
  /// See rules::Engine::Context.
  struct Options {
    std::function<std::chrono::nanoseconds()> stopwatch{};
    std::shared_ptr<const Source> draft{};
  };

  /// Everything referred to outlives it.
  struct Context {
    const std::vector<Place>& places;
    ReaderNames& readers;
    const Calendar& calendar;
    Publisher& publisher;
    RaisedAlerts& raised;
    Results& results;
    Counters& counters;
  };

  /// Throws Error for a fault in the site file or a rule.
  RuleSet(const Site& site, const Context& context, const Options& options);

  const Catalog& catalog() const { return catalog_; }
  rules::Engine& engine() { return engine_; }
  Outputs& outputs() { return outputs_; }
  const std::vector<Emission>& emissions() const { return targets_.emissions(); }
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Listeners apart. It is bulky, and so is made and journalled only on demand.
  bool readsEvidence() const { return reads_evidence_; }

  Time now() const { return now_; }
  /// For an engine that was restored to `now`.
  void resumeAt(Time now) { now_ = now; }

  /// Takes the timers of rules and outputs in turn.
  void advanceTo(Time now) {
    if (now > now_) stepTo(now);
  }
  Time nextDeadline() const { return std::min(engine_.nextDeadline(), outputs_.nextDeadline()); }

  /// Passes time in which nothing was listening. Every stream stays impaired.
  void skipTo(Time now);
  void setImpaired(const Impaired& impaired);
  void impairAll();

  /// For an event from outside, which has only the name of its zone or portal.
  PlaceId placeNamedIn(const Event& event) const;

 private:
  /// Takes what is forwarded.
  void onEvent(const Event& event) override { publisher_.forward(event, catalog_[event.stream]); }

  void forward(const Setting& names);
  void stepTo(Time now);
  void onPacking(const epcis::Packing& packing);

  const std::vector<Place>& places_;
  Publisher& publisher_;
  Catalog catalog_;
  epcis::Profile profile_;
  Outputs outputs_;
  SiteTargets targets_;
  rules::Engine engine_;
  std::vector<std::string> warnings_;
  bool reads_evidence_ = false;
  Time now_ = kLongAgo;
};

}  // namespace edge
