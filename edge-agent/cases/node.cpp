#include "edge-agent/cases/node.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "core/text.h"

namespace edge::cases {
namespace {

/// Names can hold names, so a short file could otherwise unfold without end.
constexpr std::size_t kMostNodes = 500'000;
constexpr int kDeepestNode = 32;

class NodeBuilder {
 public:
  explicit NodeBuilder(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  Node build() {
    toml::table root;
    try {
      root = toml::parse(source_->text);
    } catch (const toml::parse_error& error) {
      throw Error(placeOf(error.source()), std::string(error.description()));
    }
    if (const toml::table* names = root["names"].as_table()) {
      for (const auto& [name, value] : *names) names_.emplace(name.str(), &value);
    }
    return convert(root, 0);
  }

 private:
  Location placeOf(const toml::source_region& region) const {
    return {source_, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
  }

  Node convert(const toml::node& given, int depth) {
    Node node{placeOf(given.source())};
    if (++count_ > kMostNodes) node.fail(fmt::format("a file has at most {} values", kMostNodes));
    if (depth > kDeepestNode) node.fail("this is nested too deep, or a name holds itself");
    if (const toml::table* table = given.as_table()) {
      addMembers(*table, node, depth);
    } else if (const toml::array* array = given.as_array()) {
      addItems(*array, node, depth);
    } else if (const auto text = given.value_exact<std::string_view>()) {
      if (text->starts_with('$') && !text->starts_with("$$")) return lookUp(*text, node, depth);
      node.single = Value::ofText(text->substr(text->starts_with("$$") ? 1 : 0));
    } else if (const auto truth = given.value_exact<bool>()) {
      node.single = Value::ofBoolean(*truth);
    } else if (const auto whole = given.value_exact<std::int64_t>()) {
      node.single = Value::ofInteger(*whole);
    } else if (const auto real = given.value_exact<double>()) {
      if (!std::isfinite(*real)) node.fail("a number must be finite");
      node.single = Value::ofReal(*real);
    } else {
      std::ostringstream date;
      date << toml::node_view(given);
      node.single = Value::ofText(date.str());
    }
    return node;
  }

  void addMembers(const toml::table& table, Node& node, int depth) {
    node.form = Node::Form::kTable;
    std::set<std::string> keys;
    for (const auto& [key, value] : table) {
      Node& member = node.parts.emplace_back(convert(value, depth + 1));
      member.key = key.str();
      member.key_where = placeOf(key.source());
      if (keys.insert(lowerCase(member.key)).second) continue;
      throw Error(member.key_where, fmt::format("{} is given twice", quote(member.key)));
    }
    std::ranges::stable_sort(node.parts, {}, [](const Node& member) {
      return std::pair(member.key_where.line, member.key_where.column);
    });
  }

  /// No value is a list of lists, so ["$pallet", "$cases"] is one list.
  void addItems(const toml::array& array, Node& node, int depth) {
    node.form = Node::Form::kList;
    for (const toml::node& value : array) {
      const Node item = convert(value, depth + 1);
      node.parts.insert(node.parts.end(), item.items().begin(), item.items().end());
    }
  }

  Node lookUp(std::string_view reference, const Node& use, int depth) {
    const auto found = names_.find(reference.substr(1));
    if (found == names_.end()) {
      if (equalsIgnoringCase(reference, "$null")) return use;
      std::vector<std::string> known{"$null"};
      for (const auto& [name, value] : names_) known.push_back("$" + name);
      use.fail(fmt::format("[names] has no {}{}", quote(reference), didYouMean(reference, known)));
    }
    Node named = convert(*found->second, depth + 1);
    named.where = use.where;
    return named;
  }

  std::shared_ptr<const Source> source_;
  std::map<std::string, const toml::node*, std::less<>> names_;
  std::size_t count_ = 0;
};

}  // namespace

Node Node::parse(const std::shared_ptr<const Source>& source) {
  return NodeBuilder(source).build();
}

const Node* Node::find(std::string_view name) const {
  for (const Node& member : members()) {
    if (equalsIgnoringCase(member.key, name)) return &member;
  }
  return nullptr;
}

std::optional<Node> Node::take(std::string_view name) {
  const Node* member = find(name);
  if (member == nullptr) return std::nullopt;
  const auto position = parts.begin() + (member - parts.data());
  Node taken = std::move(*position);
  parts.erase(position);
  return taken;
}

std::span<const Node> Node::items() const {
  if (form == Form::kList) return parts;
  return {this, 1};
}

std::span<const Node> Node::members() const {
  if (form != Form::kTable) fail("expected { name = value, ... }");
  return parts;
}

std::string Node::text() const {
  if (single.kind() != Kind::kText) fail("expected text in quotes");
  return std::string(single.text());
}

void Node::allowOnly(std::initializer_list<std::string_view> keys) const {
  for (const Node& member : members()) {
    if (std::ranges::find(keys, lowerCase(member.key)) != keys.end()) continue;
    const std::vector<std::string> choices(keys.begin(), keys.end());
    throw Error(member.key_where,
                fmt::format("unknown key {}{}", quote(member.key), hintAmong(member.key, choices)));
  }
}

void Node::fail(const std::string& message) const {
  throw Error(where, key.empty() ? message : fmt::format("{}: {}", key, message));
}

std::string hintAmong(std::string_view given, std::span<const std::string> choices) {
  constexpr std::size_t kMostListed = 24;
  std::string hint = didYouMean(given, choices);
  if (!hint.empty() || choices.empty()) return hint;
  return fmt::format("; expected one of: {}{}",
                     fmt::join(choices.first(std::min(choices.size(), kMostListed)), ", "),
                     choices.size() > kMostListed ? ", ..." : "");
}

}  // namespace edge::cases
