#include "core/epc/hex.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "core/error.h"

namespace edge::epc {

std::optional<Bits> parseHexDigits(std::string_view text) {
  std::array<std::uint8_t, Epc::kMostBits / 8> bytes{};
  std::size_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto letter = static_cast<unsigned char>(text[i]);
    if (absl::ascii_isxdigit(letter)) [[likely]] {
      // Letters have bit 6 set, and 1 to 6 in their low bits.
      const int digit = (letter & 0xF) + 9 * (letter >> 6);
      if (count / 2 < bytes.size()) {
        bytes[count / 2] |= static_cast<std::uint8_t>(count % 2 == 0 ? digit << 4 : digit);
      }
      ++count;
    } else if (absl::ascii_tolower(letter) == 'x' && i >= 1 && text[i - 1] == '0' &&
               (i == 1 || text[i - 2] == ' ')) {
      --count;
    } else if (letter != ' ') {
      return std::nullopt;
    }
  }
  if (count * 4 > Epc::kMostBits)
    throw Error(fmt::format("it has more than {} bits", Epc::kMostBits));
  return Bits(bytes, count * 4);
}

}  // namespace edge::epc
