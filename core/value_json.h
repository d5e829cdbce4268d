#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "core/calendar.h"
#include "core/schema.h"
#include "core/value.h"

namespace edge {

/// Keeps keys in the order they were added, so that lines read well.
using Json = nlohmann::ordered_json;

/// Times become RFC 3339, durations seconds, and EPCs Epc::text().
Json toJson(const Value& value, const Calendar& calendar);

/// Takes each JSON type as its nearest Kind. convert() then gives it a declared type.
Value fromJson(const Json& json);

/// One line. Bytes that are not UTF-8 become U+FFFD instead of an exception.
std::string dumpJson(const Json& json);

bool isUtf8(std::string_view text);

}  // namespace edge
