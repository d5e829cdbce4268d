#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/emit.h"
#include "edge-agent/pipeline/outputs.h"
#include "edge-agent/pipeline/publisher.h"
#include "edge-agent/pipeline/raised_alerts.h"
#include "transport/epcis/event_builder.h"

namespace edge {

/// One EMIT clause, with its target as the rule spells it.
struct Emission {
  std::string rule;
  std::string target;
};

/// What a rule can EMIT: the five EPCIS event types, Alert and Output.
class SiteTargets final : public EmitTargets {
 public:
  /// Is told what each valid AggregationEvent packs or unpacks.
  using PackingSink = std::function<void(const epcis::Packing&)>;

  SiteTargets(const epcis::Profile& profile, Publisher& publisher, RaisedAlerts& raised,
              Outputs& outputs, PackingSink on_packing)
      : profile_(profile),
        publisher_(publisher),
        raised_(raised),
        outputs_(outputs),
        on_packing_(std::move(on_packing)) {}

  std::unique_ptr<Emitter> bind(const EmitClause& clause) override;

  const std::vector<Emission>& emissions() const { return emissions_; }

 private:
  const epcis::Profile& profile_;
  Publisher& publisher_;
  RaisedAlerts& raised_;
  Outputs& outputs_;
  PackingSink on_packing_;
  std::vector<Emission> emissions_;
  /// How many each rule has so far.
  std::map<std::string, std::size_t> alert_clauses_;
};

}  // namespace edge
