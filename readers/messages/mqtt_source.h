#pragma once

#include "readers/messages/source.h"

namespace edge::readers::messages {

/// Subscribes to `topics` at the broker that `url` names. Throws Error; does no I/O.
std::unique_ptr<Source> makeMqttSource(const Setting& table);

}  // namespace edge::readers::messages
