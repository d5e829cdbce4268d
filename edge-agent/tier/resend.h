#pragma once

#include <string>

#include "edge-agent/tier/protocol.h"
#include "store/history_reader.h"

namespace edge::tier {

/// The payload that answers `request` from a gateway's journal, which has all up to `request.to`
/// that it ever will. It is within `most_bytes`: a line too long for that is left out.
std::string answerFromJournal(store::HistoryReader& history, const Request& request,
                              std::size_t most_bytes);

}  // namespace edge::tier
