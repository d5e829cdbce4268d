#pragma once

#include <memory>

#include "core/emit.h"
#include "edge-agent/pipeline/outputs.h"
#include "edge-agent/pipeline/publisher.h"
#include "transport/epcis/event_builder.h"

namespace edge {

/// What a rule can EMIT: the five EPCIS event types, Alert and Output.
class SiteTargets final : public EmitTargets {
 public:
  SiteTargets(const epcis::Profile& profile, Publisher& publisher, Outputs& outputs)
      : profile_(profile), publisher_(publisher), outputs_(outputs) {}

  std::unique_ptr<Emitter> bind(const EmitClause& clause) override;

 private:
  const epcis::Profile& profile_;
  Publisher& publisher_;
  Outputs& outputs_;
};

}  // namespace edge
