#include "core/settings.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "core/text.h"

namespace edge {
namespace {

const toml::node& asNode(const void* node) { return *static_cast<const toml::node*>(node); }

Location locate(const std::shared_ptr<const Source>& source, const toml::source_region& region) {
  return {source, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

template <typename T>
std::optional<T> exactly(const void* node) {
  return node != nullptr ? asNode(node).value_exact<T>() : std::nullopt;
}

std::string hintFor(std::string_view given, std::initializer_list<std::string_view> choices) {
  const std::string hint = didYouMean(given, choices);
  return hint.empty() ? fmt::format("; expected one of: {}", fmt::join(choices, ", ")) : hint;
}

}  // namespace

struct Setting::Document {
  toml::table root;
};

Setting Setting::parse(const std::shared_ptr<const Source>& source) {
  Setting root;
  // Locations get the name alone, so that no error quotes a line with a password in it.
  root.where_ = {std::make_shared<const Source>(Source{source->name, ""}), 1, 1};
  try {
    root.document_ = std::make_shared<const Document>(Document{toml::parse(source->text)});
  } catch (const toml::parse_error& error) {
    throw Error(locate(root.where_.source, error.source()), std::string(error.description()));
  }
  root.node_ = static_cast<const toml::node*>(&root.document_->root);
  return root;
}

Setting Setting::parse(std::string text, std::string file_name) {
  return parse(std::make_shared<const Source>(Source{std::move(file_name), std::move(text)}));
}

Setting Setting::child(const void* node, std::string name) const {
  Setting made = *this;
  made.node_ = node;
  made.full_key_ = full_key_.empty() ? name : full_key_ + "." + name;
  made.name_ = std::move(name);
  if (node != nullptr) made.where_ = locate(where_.source, asNode(node).source());
  return made;
}

Setting Setting::operator[](std::string_view key) const {
  if (!*this) return child(nullptr, std::string(key));
  if (!isTable()) failType("a table");
  return child(asNode(node_).as_table()->get(key), std::string(key));
}

void Setting::allowOnly(std::initializer_list<std::string_view> keys) const {
  if (!*this) return;
  if (!isTable()) failType("a table");
  for (const auto& [key, value] : *asNode(node_).as_table()) {
    if (std::ranges::find(keys, key.str()) != keys.end()) continue;
    throw Error(
        locate(where_.source, key.source()),
        fmt::format("unknown key {}{}{}", quote(key.str()),
                    full_key_.empty() ? "" : " in [" + full_key_ + "]", hintFor(key.str(), keys)));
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
    item.where_ = locate(where_.source, node.source());
  }
  return items;
}

bool Setting::isTable() const { return *this && asNode(node_).is_table(); }
bool Setting::isText() const { return *this && asNode(node_).is_string(); }
bool Setting::isBoolean() const { return *this && asNode(node_).is_boolean(); }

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
  failType("true or false");
}

std::int64_t Setting::integer(std::int64_t least, std::int64_t most) const {
  const auto given = exactly<std::int64_t>(node_);
  if (given && *given >= least && *given <= most) return *given;
  failType(fmt::format("a whole number from {} to {}", least, most));
}

double Setting::number(double least, double most) const {
  const auto given =
      *this && asNode(node_).is_number() ? asNode(node_).value<double>() : std::nullopt;
  if (given && *given >= least && *given <= most) return *given;
  failType(fmt::format("a number from {} to {}", least, most));
}

Duration Setting::duration(Duration least, Duration most) const {
  const auto given = isText() ? parseDuration(text()) : std::nullopt;
  if (!given) failType(R"(a duration in quotes, such as "250ms", "5s", "10m" or "2h")");
  if (*given >= least && *given <= most) return *given;
  failType(fmt::format("from {} to {}", formatDuration(least), formatDuration(most)));
}

std::filesystem::path Setting::path() const {
  if (text().find("${") != std::string::npos)
    fail("${NAME} is not expanded here; write the path out");
  return std::filesystem::path(where_.source->name).parent_path() / text();
}

void Setting::fail(const std::string& message) const {
  throw Error(where_, fmt::format("{}: {}", full_key_, message));
}

void Setting::failType(std::string_view wanted) const {
  fail(fmt::format(fmt::runtime(*this ? "must be {}" : "is missing; it must be {}"), wanted));
}

}  // namespace edge
