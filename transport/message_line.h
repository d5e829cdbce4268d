#pragma once

#include <optional>
#include <string>

#include "core/message.h"
#include "core/time.h"

namespace edge::transport {

/// A good message as one line of JSON whose `stream` says what it is, without the newline.
/// `time` is for an EPCIS event, since the others hold their own.
std::string lineOf(const Message& message, std::optional<Time> time = std::nullopt);

}  // namespace edge::transport
