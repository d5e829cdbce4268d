#include "edge-agent/cases/notation.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/convert.h"
#include "core/value_json.h"

namespace edge::cases {
namespace {

/// Short text such as "A1" is hex too, but is not meant so.
std::optional<Epc> epcSpeltBy(const Value& value) {
  constexpr std::size_t kShortestSpelling = 16;
  if (value.kind() == Kind::kEpc) return value.epc();
  if (value.kind() != Kind::kText || value.text().size() < kShortestSpelling) return std::nullopt;
  try {
    return Epc::parse(value.text());
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::shared_ptr<const Notation::Names> Notation::namesIn(const Node* table) {
  auto names = std::make_shared<Names>();
  if (table == nullptr) return names;
  for (const Node& entry : table->members()) {
    if (const auto epc = epcSpeltBy(entry.single)) names->emplace(*epc, entry.key);
  }
  return names;
}

Value Notation::typed(const Value& value, Kind kind) const {
  if (kind != Kind::kTime || value.isNull() || value.kind() == Kind::kTime) {
    return convert(value, {kind});
  }
  const std::string_view text = value.kind() == Kind::kText ? value.text() : "";
  if (const auto time = parseTime(text)) return Value::ofTime(*time);
  const bool before = text.starts_with('-');
  const auto offset = text.starts_with('+') ? std::nullopt : parseDuration(text.substr(before));
  if (offset) return Value::ofTime(before ? start - *offset : start + *offset);
  throw Error(fmt::format(R"({} is no time; write "90s" or "1h30m" after the case's start, or )"
                          R"("2026-01-05T08:00:00Z")",
                          show(value)));
}

std::string Notation::show(Time time) const {
  return time == start ? "0s" : formatDuration(time - start);
}

std::string Notation::show(const Value& value) const {
  constexpr std::size_t kMostItemsShown = 12;
  std::vector<std::string> parts;
  if (value.kind() == Kind::kList) {
    const auto items = value.list();
    for (const Value& item : items.first(std::min(items.size(), kMostItemsShown))) {
      parts.push_back(show(item));
    }
    if (items.size() > parts.size()) {
      parts.push_back(fmt::format("and {} more", items.size() - parts.size()));
    }
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (value.kind() == Kind::kObject) {
    for (const Member& member : value.object()) {
      parts.push_back(fmt::format("{} = {}", member.name, show(member.value)));
    }
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
  }
  if (value.isNull()) return "$null";
  if (value.kind() == Kind::kTime) return show(value.time());
  if (value.kind() == Kind::kDuration) return formatDuration(value.duration());
  if (const auto epc = epcSpeltBy(value)) {
    if (const auto named = names->find(*epc); named != names->end()) return "$" + named->second;
  }
  if (const auto time = value.kind() == Kind::kText ? parseTime(value.text()) : std::nullopt) {
    return show(*time);
  }
  return dumpJson(toJson(value, {}));
}

}  // namespace edge::cases
