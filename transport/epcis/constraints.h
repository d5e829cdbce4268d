#pragma once

#include "transport/epcis/structure.h"

/// What EPCIS asks of an object's members together. Much of it is not in the JSON schema.
namespace edge::epcis {

std::optional<Objection> checkObjectEvent(const Members& event);
std::optional<Objection> checkAggregationEvent(const Members& event);
std::optional<Objection> checkAssociationEvent(const Members& event);
std::optional<Objection> checkTransactionEvent(const Members& event);
std::optional<Objection> checkTransformationEvent(const Members& event);
std::optional<Objection> checkQuantity(const Members& element);

}  // namespace edge::epcis
