#pragma once

#include <functional>
#include <memory>

#include "core/emit.h"
#include "edge-agent/pipeline/outputs.h"
#include "edge-agent/pipeline/publisher.h"
#include "transport/epcis/event_builder.h"

namespace edge {

/// What a rule can EMIT: the five EPCIS event types, Alert and Output.
class SiteTargets final : public EmitTargets {
 public:
  /// Is told what each valid AggregationEvent packs or unpacks.
  using PackingSink = std::function<void(const epcis::Packing&)>;

  SiteTargets(const epcis::Profile& profile, Publisher& publisher, Outputs& outputs,
              PackingSink on_packing)
      : profile_(profile),
        publisher_(publisher),
        outputs_(outputs),
        on_packing_(std::move(on_packing)) {}

  std::unique_ptr<Emitter> bind(const EmitClause& clause) override;

 private:
  const epcis::Profile& profile_;
  Publisher& publisher_;
  Outputs& outputs_;
  PackingSink on_packing_;
};

}  // namespace edge
