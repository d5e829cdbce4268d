#include "core/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <boost/algorithm/hex.hpp>

#include <algorithm>

namespace edge {

std::string lowerCase(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

bool equalsIgnoringCase(std::string_view left, std::string_view right) {
  return absl::EqualsIgnoreCase({left.data(), left.size()}, {right.data(), right.size()});
}

bool isPublishableName(std::string_view name) {
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '-';
  });
}

std::string toHex(std::span<const std::uint8_t> bytes) {
  std::string hex(bytes.size() * 2, '0');
  boost::algorithm::hex(bytes.begin(), bytes.end(), hex.begin());
  return hex;
}

std::optional<std::vector<std::uint8_t>> fromHex(std::string_view hex) {
  if (hex.size() % 2 != 0 || !std::ranges::all_of(hex, absl::ascii_isxdigit)) return std::nullopt;
  std::vector<std::uint8_t> bytes(hex.size() / 2);
  boost::algorithm::unhex(hex.begin(), hex.end(), bytes.data());
  return bytes;
}

}  // namespace edge
