#pragma once

#include "readers/messages/source.h"

namespace edge::readers::messages {

/// Takes what is posted to `path` on the address `listen`, and answers once the pipeline has it.
/// Throws Error; does no I/O.
std::unique_ptr<Source> makeWebhookSource(const Setting& table);

}  // namespace edge::readers::messages
