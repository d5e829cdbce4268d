#pragma once

#include <string>

#include "core/calendar.h"
#include "core/catalog.h"
#include "core/observation.h"
#include "core/reader_names.h"
#include "core/value_json.h"

/// Writes recordings: JSON Lines, one event a line. No result here ends in a newline.
namespace edge::recording {

/// `stream`, the times, the fields, and `uncertain` when it is true.
Json eventJson(const Event& event, const Schema& schema, const Calendar& calendar = {});
std::string formatEvent(const Event& event, const Schema& schema, const Calendar& calendar = {});

std::string formatRead(const Read& read, const ReaderNames& readers);
std::string formatObservation(const Observation& observation, const ReaderNames& readers,
                              const Catalog& catalog);

}  // namespace edge::recording
