#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/value.h"
#include "readers/clock_map.h"

/// A device's JSON as a Value, and the questions that decoders ask of it.
namespace edge::readers::messages {

inline constexpr std::size_t kMostBytes = 4 << 20;
inline constexpr std::size_t kMostValues = 500'000;

/// Bytes that are not UTF-8 become U+FFFD, so that a Latin-1 label costs no read. Throws Error for
/// what is not JSON, and as soon as a limit is passed.
Value parseDocument(std::string_view text);

/// NULL if there is no such member, or `object` is none. These two look into their argument.
const Value& memberOf(const Value& object, std::string_view name);
/// "" for what is not text.
std::string_view textOf(const Value& value);

/// A list's items; any other value as a list of one, and NULL as an empty one.
std::span<const Value> itemsOf(const Value& value);
/// None for what is not an object.
std::span<const Member> membersOf(const Value& value);

/// A finite number, also one that is written as text.
std::optional<double> numberOf(const Value& value);
/// A whole number that can be an antenna, a port or a count.
std::optional<std::uint16_t> smallNumberOf(const Value& value);

/// From RFC 3339 text, whose offset may lack its colon; else kUnstamped.
DeviceTime stampOf(const Value& value);

/// Either alphabet, padded or not, as upper-case hex.
std::optional<std::string> base64ToHex(std::string_view text);

/// For a message: the value if it is short, else its kind.
std::string describeValue(const Value& value);

}  // namespace edge::readers::messages
