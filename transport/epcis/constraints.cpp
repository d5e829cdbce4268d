#include "transport/epcis/constraints.h"

#include <fmt/core.h>

#include <cmath>

namespace edge::epcis {
namespace {

/// With DELETE, naming nothing means everything. A list that happens to be empty must not say that.
std::optional<Objection> checkContents(const Members& event, std::string_view epcs,
                                       std::string_view quantities) {
  if (!event.lacks(epcs) || !event.lacks(quantities)) return std::nullopt;
  if (event.actionIsNot("DELETE")) {
    return Objection{epcs, fmt::format("{} or {} must list something, unless the action is DELETE",
                                       epcs, quantities)};
  }
  for (const std::string_view name : {epcs, quantities}) {
    const Given* given = event.named(name).given;
    if (given != nullptr && given->isComputed()) {
      return Objection{name,
                       fmt::format("{} came out empty, which with DELETE would remove everything; "
                                   "to mean that, leave it out of the rule",
                                   name)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Objection> checkObjectEvent(const Members& event) {
  if (!event.lacks("ilmd") && event.actionIsNot("ADD")) {
    return Objection{"ilmd", "ilmd is allowed only with the action ADD"};
  }
  if (!event.lacks("epcList") || !event.lacks("quantityList")) return std::nullopt;
  if (event.lacks("sensorElementList")) {
    return Objection{"epcList", "epcList, quantityList or sensorElementList must list something"};
  }
  if (event.lacks("readPoint")) {
    return Objection{"readPoint", "an event with only sensor data needs a readPoint"};
  }
  return std::nullopt;
}

std::optional<Objection> checkAggregationEvent(const Members& event) {
  if (event.lacks("parentID") && event.actionIsNot("OBSERVE")) {
    return Objection{"parentID", "parentID is required, unless the action is OBSERVE"};
  }
  return checkContents(event, "childEPCs", "childQuantityList");
}

std::optional<Objection> checkAssociationEvent(const Members& event) {
  return checkContents(event, "childEPCs", "childQuantityList");
}

std::optional<Objection> checkTransactionEvent(const Members& event) {
  return checkContents(event, "epcList", "quantityList");
}

std::optional<Objection> checkTransformationEvent(const Members& event) {
  const bool no_input = event.lacks("inputEPCList") && event.lacks("inputQuantityList");
  const bool no_output = event.lacks("outputEPCList") && event.lacks("outputQuantityList");
  if (event.lacks("transformationID") ? no_input || no_output : no_input && no_output) {
    return Objection{
        no_input ? "inputEPCList" : "outputEPCList",
        "a TransformationEvent needs inputs and outputs, or a transformationID and one of the two"};
  }
  return std::nullopt;
}

std::optional<Objection> checkQuantity(const Members& element) {
  const Value* quantity = element.valueOf("quantity");
  if (quantity == nullptr) return std::nullopt;
  if (quantity->number() <= 0) return Objection{"quantity", "the quantity must be more than 0"};
  if (element.lacks("uom") && quantity->number() != std::trunc(quantity->number())) {
    return Objection{"quantity", "a quantity with no uom is a count, and must be whole"};
  }
  return std::nullopt;
}

}  // namespace edge::epcis
