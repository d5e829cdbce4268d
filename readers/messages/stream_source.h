#pragma once

#include "readers/messages/source.h"

namespace edge::readers::messages {

/// Gets `url`, whose body never ends and has a payload on each line. A connection that is silent
/// for `timeout` is given up, unless that is zero. Throws Error; does no I/O.
std::unique_ptr<Source> makeStreamSource(const Setting& table, std::string_view default_path,
                                         Duration timeout);

}  // namespace edge::readers::messages
