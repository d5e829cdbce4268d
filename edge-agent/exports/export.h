#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/recording/parse.h"
#include "edge-agent/exports/context.h"

namespace edge::exports {

/// Takes an event and the line of its row. It may throw csv::Ambiguity to refuse the file.
using EventTaker = std::function<void(recording::Line event, int line)>;

/// Hands `take` the events in the CSV `text`, in the file's order. Bad rows are skipped. Throws
/// Error, with `path` and the line, when the columns cannot be told or a value is ambiguous.
void readExport(const std::string& path, std::string_view text, const Context& context,
                const EventTaker& take);

}  // namespace edge::exports
