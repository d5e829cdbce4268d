#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace edge {

/// These two know ASCII letters only, which is all that names may hold.
std::string lowerCase(std::string_view text);
bool equalsIgnoringCase(std::string_view left, std::string_view right);

/// True for `[A-Za-z0-9_-]+` of at most 64 characters: safe in a topic, a URI and a file name.
bool isPublishableName(std::string_view name);

/// True for each byte of a UTF-8 character but its first.
constexpr bool isContinuationByte(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// Upper case.
std::string toHex(std::span<const std::uint8_t> bytes);

/// Whole bytes in either case; nothing for any other text.
std::optional<std::vector<std::uint8_t>> fromHex(std::string_view hex);

}  // namespace edge
