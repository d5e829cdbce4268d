#pragma once

#include <memory>
#include <string>

#include "core/emit.h"
#include "edge-agent/pipeline/publisher.h"
#include "edge-agent/pipeline/raised_alerts.h"

namespace edge {

/// `EMIT Alert (severity = ..., key = ..., message = ...)`. `ordinal` tells it from its rule's
/// other such clauses. Throws Error.
std::unique_ptr<Emitter> makeAlertEmitter(const EmitClause& clause, std::size_t ordinal,
                                          Publisher& publisher, RaisedAlerts& raised);

/// Clears a raised alert whose rule no longer has the state behind it.
void clearOrphanedAlert(const std::string& raise, Time now, Publisher& publisher);

/// Alerts that `rule` made an EPCIS event from `match` that had to be set aside.
void alertInvalidEvent(const std::string& rule, const Schema& row, const Match& match,
                       const std::string& fault, Publisher& publisher);

}  // namespace edge
