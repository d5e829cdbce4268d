#pragma once

#include <span>
#include <string>

#include "core/message.h"
#include "core/time.h"

namespace edge::epcis {

/// The JSON-LD `@context` that `event` needs, as JSON.
std::string contextOf(const Message& event);

/// One EPCISDocument, on one line, around events that all have the same Message::namespaces.
std::string makeDocument(std::span<const Message> events, Time created);

}  // namespace edge::epcis
