#pragma once

#include <span>
#include <string>
#include <vector>

#include "transport/epcis/dialect.h"
#include "transport/epcis/structure.h"

namespace edge::epcis {

/// One event, as far as it could be written.
struct Draft {
  /// A JSON object. A faulty part is left out of it.
  std::string body;
  Namespaces::Used namespaces = 0;
  /// The first fault, or "".
  std::string fault;
  /// The nearest argument to that fault, or null when it concerns the whole event.
  const EmitArgument* fault_at = nullptr;

  /// `parentID`, if it is an EPC, and `childEPCs`.
  Epc parent;
  std::vector<Epc> children;
};

/// Checks an event against its shape and writes it. With arguments that are not all known, it finds
/// the faults that every row would have, and the body is of no use.
Draft writeEvent(const Shape& shape, std::span<const Given> arguments, const Dialect& dialect);

}  // namespace edge::epcis
