#pragma once

#include <functional>
#include <string_view>

namespace edge {

/// Takes one line about a fault met while running, from code that may not do I/O itself. The
/// caller counts every fault, but tells only of the first few of each kind.
using ProblemSink = std::function<void(std::string_view line)>;

}  // namespace edge
