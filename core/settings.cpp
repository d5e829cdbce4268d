#include "core/settings.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/settings_document.h"
#include "core/text.h"
#include "core/value.h"

namespace edge {
namespace {

/// Each is 1,024 of the one before.
constexpr std::array<std::string_view, 5> kSizeUnits{"B", "KB", "MB", "GB", "TB"};

std::optional<double> parseSize(const std::string& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789. "), text.size());
  std::string unit = lowerCase(text.substr(digits));
  if (unit.size() == 3 && unit.ends_with("ib")) unit.erase(1, 1);
  double bytes = 0;
  if (!absl::SimpleAtod(text.substr(0, digits), &bytes)) return std::nullopt;
  for (const std::string_view known : kSizeUnits) {
    if (equalsIgnoringCase(unit, known)) return std::round(bytes);
    bytes *= 1024;
  }
  return std::nullopt;
}

std::string formatSize(std::int64_t bytes) {
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < kSizeUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{}{}", bytes, kSizeUnits.at(unit));
}

const toml::node& asNode(const void* node) { return *static_cast<const toml::node*>(node); }

template <typename T>
std::optional<T> exactly(const void* node) {
  return node != nullptr ? asNode(node).value_exact<T>() : std::nullopt;
}

/// TOML has variables only inside quotes, so that is how numbers and booleans come from them.
template <typename Number>
std::optional<Number> numberIn(const std::string* expanded) {
  if (expanded == nullptr) return std::nullopt;
  Number number{};
  const char* end = expanded->data() + expanded->size();
  const auto result = std::from_chars(expanded->data(), end, number);
  return result.ec == std::errc() && result.ptr == end ? std::optional(number) : std::nullopt;
}

std::optional<bool> truthIn(const std::string* expanded) {
  if (expanded != nullptr && equalsIgnoringCase(*expanded, "true")) return true;
  if (expanded != nullptr && equalsIgnoringCase(*expanded, "false")) return false;
  return std::nullopt;
}

std::string hintFor(std::string_view given, std::span<const std::string_view> choices) {
  const std::string hint = didYouMean(given, choices);
  return hint.empty() ? fmt::format("; expected one of: {}", fmt::join(choices, ", ")) : hint;
}

}  // namespace

Setting Setting::rootOf(std::shared_ptr<const Document> document, std::string file_name) {
  Setting root;
  root.where_ = {std::make_shared<const Source>(Source{std::move(file_name), ""}), 1, 1};
  root.document_ = std::move(document);
  root.node_ = static_cast<const toml::node*>(&root.document_->root);
  return root;
}

Setting Setting::load(const std::filesystem::path& file) {
  return rootOf(std::make_shared<const Document>(file), file.string());
}

Setting Setting::parse(const std::shared_ptr<const Source>& source) {
  return rootOf(std::make_shared<const Document>(*source), source->name);
}

Setting Setting::parse(std::string text, std::string file_name) {
  return parse(std::make_shared<const Source>(Source{std::move(file_name), std::move(text)}));
}

Setting Setting::child(const void* node, std::string name) const {
  Setting made = *this;
  made.node_ = node;
  made.full_key_ = full_key_.empty() ? name : full_key_ + "." + name;
  made.name_ = std::move(name);
  if (node != nullptr) made.where_ = Document::locate(asNode(node).source());
  return made;
}

Setting Setting::operator[](std::string_view key) const {
  if (!*this) return child(nullptr, std::string(key));
  if (!isTable()) failType("a table");
  return child(asNode(node_).as_table()->get(key), std::string(key));
}

void Setting::allowOnly(
    std::initializer_list<std::string_view> keys,
    std::initializer_list<std::span<const std::string_view>> shared_keys) const {
  if (!*this) return;
  if (!isTable()) failType("a table");
  std::vector<std::string_view> known(keys);
  for (const auto more : shared_keys) known.insert(known.end(), more.begin(), more.end());
  for (const auto& [key, value] : *asNode(node_).as_table()) {
    if (std::ranges::find(known, key.str()) != known.end()) continue;
    if (key == "include" && !full_key_.empty()) {
      throw Error(Document::locate(key.source()), "include must stand above the first [table]");
    }
    throw Error(
        Document::locate(key.source()),
        fmt::format("unknown key {}{}{}", quote(key.str()),
                    full_key_.empty() ? "" : " in [" + full_key_ + "]", hintFor(key.str(), known)));
  }
}

std::vector<Setting> Setting::entries() const {
  std::vector<Setting> entries;
  if (!*this) return entries;
  if (!isTable()) failType("a table");
  for (const auto& [key, value] : *asNode(node_).as_table()) {
    entries.push_back(child(&value, std::string(key.str())));
  }
  return entries;
}

std::vector<Setting> Setting::namedEntries() const {
  std::vector<Setting> named = entries();
  for (const Setting& entry : named) {
    if (isPublishableName(entry.name())) continue;
    throw Error(entry.where(), fmt::format("the name {} must be 1 to 64 letters, digits, _ or -",
                                           quote(entry.name())));
  }
  return named;
}

std::vector<Setting> Setting::items() const {
  if (!*this) return {};
  if (!asNode(node_).is_array()) return {*this};
  std::vector<Setting> items;
  for (const toml::node& node : *asNode(node_).as_array()) {
    Setting& item = items.emplace_back(*this);
    item.node_ = &node;
    item.where_ = Document::locate(node.source());
  }
  return items;
}

bool Setting::saysTheSameAs(const Setting& other) const {
  if (!*this || !other) return !*this && !other;
  return asNode(node_).visit([&](const auto& mine) {
    const auto* theirs = asNode(other.node_).as<std::remove_cvref_t<decltype(mine)>>();
    return theirs != nullptr && mine == *theirs;
  });
}

std::uint64_t Setting::digest() const {
  std::vector<Value> parts;
  for (const std::string& text : document_->texts) parts.push_back(Value::ofText(text));
  for (const auto& [name, value] : document_->variables) {
    parts.push_back(Value::ofText(fmt::format("{}={}", name, value)));
  }
  return Value::ofList(std::move(parts)).hash();
}

bool Setting::isTable() const { return *this && asNode(node_).is_table(); }

bool Setting::isText() const { return *this && asNode(node_).is_string(); }

bool Setting::isBoolean() const {
  return *this && (asNode(node_).is_boolean() || truthIn(document_->expandedText(node_)));
}

std::string Setting::text() const {
  if (auto given = exactly<std::string>(node_)) return *given;
  failType("text in quotes");
}

std::size_t Setting::choice(std::initializer_list<std::string_view> choices) const {
  const std::string given = text();
  const auto* found = std::ranges::find(choices, given);
  if (found == choices.end())
    fail(fmt::format("{} is unknown{}", quote(given), hintFor(given, choices)));
  return static_cast<std::size_t>(found - choices.begin());
}

bool Setting::boolean() const {
  if (const auto given = exactly<bool>(node_)) return *given;
  if (const auto given = truthIn(document_->expandedText(node_))) return *given;
  failType("true or false");
}

std::int64_t Setting::integer(std::int64_t least, std::int64_t most) const {
  auto given = exactly<std::int64_t>(node_);
  if (!given) given = numberIn<std::int64_t>(document_->expandedText(node_));
  if (given && *given >= least && *given <= most) return *given;
  failType(fmt::format("a whole number from {} to {}", least, most));
}

double Setting::number(double least, double most) const {
  const auto given = *this && asNode(node_).is_number()
                         ? asNode(node_).value<double>()
                         : numberIn<double>(document_->expandedText(node_));
  if (given && *given >= least && *given <= most) return *given;
  failType(fmt::format("a number from {} to {}", least, most));
}

Duration Setting::duration(Duration least, Duration most) const {
  const auto given = isText() ? parseDuration(text()) : std::nullopt;
  if (!given) failType(R"(a duration in quotes, such as "250ms", "5s", "10m" or "2h")");
  if (*given >= least && *given <= most) return *given;
  failType(fmt::format("from {} to {}", formatDuration(least), formatDuration(most)));
}

std::int64_t Setting::size(std::int64_t least, std::int64_t most) const {
  const auto given = isText() ? parseSize(text()) : std::nullopt;
  if (!given) failType(R"(a size in quotes, such as "64KB", "16MB" or "1GB")");
  if (*given >= static_cast<double>(least) && *given <= static_cast<double>(most)) {
    return static_cast<std::int64_t>(*given);
  }
  failType(fmt::format("from {} to {}", formatSize(least), formatSize(most)));
}

std::filesystem::path Setting::path() const {
  return std::filesystem::path(where_.source->name).parent_path() / text();
}

void Setting::fail(const std::string& message) const {
  throw Error(where_, fmt::format("{}: {}", full_key_, document_->withoutValues(message)));
}

void Setting::failType(std::string_view wanted) const {
  if (document_->expandedText(node_) != nullptr) {
    throw Error(where_, fmt::format("{}: must be {}, and is not once its variables are filled in",
                                    full_key_, wanted));
  }
  fail(fmt::format(fmt::runtime(*this ? "must be {}" : "is missing; it must be {}"), wanted));
}

}  // namespace edge
