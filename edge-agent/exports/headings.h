#pragma once

#include <span>
#include <string>
#include <string_view>

namespace edge::exports {

/// Without its unit and punctuation: "Peak RSSI (dBm)" gives peakrssi.
std::string bareHeading(std::string_view heading);

/// The bare headings that tools give a field of a built-in stream, or `time`, the best first.
std::span<const std::string_view> usualHeadings(std::string_view field);

}  // namespace edge::exports
