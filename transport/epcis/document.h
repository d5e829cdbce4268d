#pragma once

#include <span>
#include <string>

#include "core/message.h"
#include "core/time.h"

namespace edge::epcis {

/// One EPCISDocument, on one line, around events that all have the same Message::namespaces.
std::string makeDocument(std::span<const Message> events, Time created);

}  // namespace edge::epcis
