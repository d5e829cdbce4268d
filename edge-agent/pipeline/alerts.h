#pragma once

#include <memory>
#include <string>

#include "core/emit.h"
#include "edge-agent/pipeline/publisher.h"

namespace edge {

/// `EMIT Alert (severity = ..., key = ..., message = ...)`. Throws Error.
std::unique_ptr<Emitter> makeAlertEmitter(const EmitClause& clause, Publisher& publisher);

/// Alerts that `rule` made an EPCIS event from `match` that had to be set aside.
void alertInvalidEvent(const std::string& rule, const Schema& row, const Match& match,
                       const std::string& fault, Publisher& publisher);

}  // namespace edge
