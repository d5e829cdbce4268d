#include "core/reader_names.h"

#include <fmt/core.h>

#include <charconv>
#include <vector>

#include "core/error.h"

namespace edge {
namespace {

struct PortText {
  std::string_view reader;
  std::uint16_t number = 0;
};

std::optional<PortText> splitPort(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0) return std::nullopt;
  PortText port{text.substr(0, colon)};
  const auto [end, failure] = std::from_chars(text.begin() + colon + 1, text.end(), port.number);
  if (failure != std::errc() || end != text.end()) return std::nullopt;
  return port;
}

}  // namespace

ReaderId ReaderNames::intern(std::string_view name) {
  if (const auto known = find(name)) return *known;
  if (size() == kMostReaders) throw Error(fmt::format("more than {} readers", kMostReaders));
  const auto id = static_cast<ReaderId>(size());
  names_.emplace_back(name);
  ids_.emplace(name, id);
  return id;
}

std::optional<ReaderId> ReaderNames::find(std::string_view name) const {
  const auto found = ids_.find(name);
  if (found == ids_.end()) return std::nullopt;
  return found->second;
}

Port ReaderNames::port(std::string_view text) {
  const auto parts = splitPort(text);
  if (!parts) {
    throw Error(fmt::format("{} is not a reader and a number, such as 'dock:1'", quote(text)));
  }
  if (closed_to_ports_ && !find(parts->reader)) {
    const std::vector<std::string> known(names_.begin(), names_.end());
    throw Error(fmt::format("there is no reader {} under [readers]{}", quote(parts->reader),
                            didYouMean(parts->reader, known)));
  }
  return {intern(parts->reader), parts->number};
}

std::optional<Port> ReaderNames::findPort(std::string_view text) const {
  const auto parts = splitPort(text);
  const auto reader = parts ? find(parts->reader) : std::nullopt;
  if (!reader) return std::nullopt;
  return Port{*reader, parts->number};
}

}  // namespace edge
