#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/epc/elements.h"
#include "core/epc/epc.h"
#include "core/epc/hex.h"
#include "core/epc/packed.h"
#include "core/epc/urn.h"
#include "core/error.h"

namespace edge {
namespace {

/// Room for a Digital Link with a long query.
constexpr std::size_t kLongestSpelling = 2048;

/// `3.07E+23`, or with a decimal comma. Without a point or a sign it could be hex.
bool isInScientificNotation(std::string_view text) {
  const std::size_t mark = text.find_first_of("Ee");
  if (mark == 0 || mark == std::string_view::npos) return false;
  return text.find_first_of(".,+") != std::string_view::npos &&
         text.substr(0, mark).find_first_not_of("0123456789.,") == std::string_view::npos &&
         text.find_first_not_of("+0123456789", mark + 1) == std::string_view::npos;
}

Epc parseHexEpc(std::string_view text) {
  const auto bits = epc::parseHexDigits(text);
  if (!bits && isInScientificNotation(text)) {
    throw Error(
        "a spreadsheet has turned it into a number and lost digits; export it again with the "
        "column formatted as text");
  }
  if (!bits || bits->size() == 0) {
    throw Error("expected hex, a urn:epc: URI, a Digital Link or a GS1 element string");
  }
  Epc parsed = Epc::fromBits(bits->bytes(), bits->size());
  // The standard prints some long encodings with half a byte at the end, but no reader does.
  if (bits->size() % 8 != 0) {
    const auto identifier = parsed.identifier();
    if (!identifier || identifier->spelling.encoding->bits == epc::kShortTagBits) {
      throw Error(fmt::format("it has an odd number of hex digits ({})", bits->size() / 4));
    }
  }
  return parsed;
}

Epc parseUrnEpc(std::string_view text) {
  using namespace epc;
  if (consumeStart(text, kIdUrn)) return Epc::of(parseUrn(splitIdUrn(text)));
  if (consumeStart(text, kTagUrn)) return Epc::of(parseUrn(splitTagUrn(text)));
  if (consumeStart(text, kRawUrn)) return parseRawUrn(text);
  for (const auto start : {kIdPatternUrn, kTagPatternUrn, std::string_view("urn:epc:class:")}) {
    if (consumeStart(text, start)) throw Error("it names a class, not one thing");
  }
  throw Error("an EPC's URN begins urn:epc:id:, urn:epc:tag: or urn:epc:raw:");
}

Epc parseAnySpelling(std::string_view text) {
  if (text.size() > kLongestSpelling) throw Error("it is too long");
  const auto trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  text = {trimmed.data(), trimmed.size()};
  if (text.empty()) throw Error("it is empty");
  if (text.front() == '(' || text.front() == ']') return Epc::of(epc::parseElementString(text));
  if (absl::ascii_tolower(text.front()) == 'u' && text.find(':') == 3) return parseUrnEpc(text);
  if (absl::ascii_tolower(text.front()) == 'h' &&
      (epc::consumeStart(text, "https://") || epc::consumeStart(text, "http://"))) {
    return Epc::of(epc::parseDigitalLink(text));
  }
  return parseHexEpc(text);
}

}  // namespace

Epc Epc::parse(std::string_view text) {
  try {
    return parseAnySpelling(text);
  } catch (const Error& cause) {
    throw Error(fmt::format("{} is not an EPC: {}", quote(text), cause.what()));
  }
}

}  // namespace edge
