#pragma once

#include <cstdint>
#include <stop_token>
#include <string_view>

#include "edge-agent/pipeline/journal.h"
#include "store/history_reader.h"

namespace edge::journal {

/// Tells `reader` the entries of a chunk, up to the time `until`; false once that is passed. Events
/// get the fields that `catalog` has today, and those that no longer fit it are left out. Throws
/// Error for damaged bytes.
bool decode(std::string_view chunk, const Catalog& catalog, Journal& reader, Time until = kNever);

/// The same for each chunk in turn. Gives how many were damaged or missing.
std::int64_t decode(store::HistoryReader::Chunks chunks, const Catalog& catalog, Journal& reader,
                    Time until = kNever, const std::stop_token& stop = {});

}  // namespace edge::journal
